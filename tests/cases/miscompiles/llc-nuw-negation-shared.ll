; RUN: run %s
; EXPECT: exit 58
; RUN: diff %s --llc 'llc-16 -O2'
; NEEDS: llc-16
; EXPECT: miscompiled
; RUN: diff %s --llc 'llc-22 -O2'
; NEEDS: llc-22
; EXPECT: agrees
; SYMPTOM: wrong-value
; REPORT: llvm/llvm-project#96366
; A rebuilt negation is shared with an existing one that has nuw, and is folded to zero.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 12

define void @ignore(i64 %v) noinline {
  ret void
}

define i64 @balance(i64 %x) noinline {
  %unused = sub nuw i64 0, %x
  call void @ignore(i64 %unused)
  %a = sub i64 20, %x
  %b = sub i64 50, %x
  %c = mul i64 %x, 1
  %d = add i64 %a, %c
  %r = add i64 %d, %b
  ret i64 %r
}

define i32 @main() {
  %arg0 = load volatile i64, ptr @input0
  %got = call i64 @balance(i64 %arg0)
  %small = urem i64 %got, 97
  %code = trunc i64 %small to i32
  ret i32 %code
}
