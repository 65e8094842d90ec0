; EXPECT: ub captures
; WHY: Pointer Capture: a copy captured with read_provenance cannot be written through after the call
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @pass(ptr captures(ret: address, read_provenance) %p) {
  ret ptr %p
}

define i32 @main() {
entry:
  %a = alloca i32
  %p = call ptr @pass(ptr %a)
  store i32 99, ptr %p ; <- here
  %v = load i32, ptr %a
  ret i32 %v
}
