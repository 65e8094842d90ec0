; RUN: run %s
; EXPECT: exit 37
; RUN: diff %s --opt 'opt-16 -passes=dse'
; NEEDS: opt-16
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-22 -passes=dse'
; NEEDS: opt-22
; EXPECT: agrees
; SYMPTOM: introduces-ub
; REPORT: llvm/llvm-project#70547
; A pure call returns the address of a local; its users only feed an assume, so the escape is missed and the store is dropped.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i32 37

declare void @llvm.assume(i1)

define ptr @same(ptr %p) readnone nounwind willreturn {
  ret ptr %p
}

define i32 @stash(i32 %v) noinline {
  %box = alloca i32
  store i32 %v, ptr %box
  %alias = call ptr @same(ptr %box)
  %back = load i32, ptr %alias
  %holds = icmp eq i32 %back, 37
  call void @llvm.assume(i1 %holds)
  ret i32 %v
}

define i32 @main() {
  %arg0 = load volatile i32, ptr @input0
  %got = call i32 @stash(i32 %arg0)
  %code = urem i32 %got, 97
  ret i32 %code
}
