; EXPECT: ub out-of-bounds
; WHY: Pointer Aliasing Rules: an end pointer rebuilt with inttoptr may step back into its object, but an access across the end is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 92, ptr %a
  store i32 0, ptr %b
  %bi = ptrtoint ptr %b to i64
  %end = getelementptr i8, ptr %a, i64 4
  %i = ptrtoint ptr %end to i64
  %r = inttoptr i64 %i to ptr
  %p = getelementptr i8, ptr %r, i64 -3
  %v = load i32, ptr %p, align 1 ; <- here
  ret i32 %v
}
