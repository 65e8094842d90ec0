; EXPECT: ub out-of-bounds
; WHY: Pointer Aliasing Rules: getelementptr keeps the object of its base even when it lands exactly on another one
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  %b = alloca i32
  %ai = ptrtoint ptr %a to i64
  %bi = ptrtoint ptr %b to i64
  %d = sub i64 %bi, %ai
  %p = getelementptr i8, ptr %a, i64 %d
  store i32 90, ptr %p ; <- here
  %v = load i32, ptr %b
  ret i32 %v
}
