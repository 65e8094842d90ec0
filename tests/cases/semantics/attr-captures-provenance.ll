; EXPECT: ub captures
; WHY: Pointer Capture: a copy of an argument whose provenance is not captured gives no access after the call
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@slot = global ptr null

define void @keep(ptr captures(address) %p) {
  store ptr %p, ptr @slot
  ret void
}

define i32 @main() {
entry:
  %a = alloca i32
  store i32 98, ptr %a
  call void @keep(ptr %a)
  %p = load ptr, ptr @slot
  %v = load i32, ptr %p ; <- here
  ret i32 %v
}
