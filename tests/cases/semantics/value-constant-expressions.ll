; EXPECT: exit 38
; WHY: pointer arithmetic in initialisers and operands, a self-reference and a relative pointer
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@t = global [4 x i32] [i32 5, i32 6, i32 7, i32 38]
@self = global ptr @self
@third = global ptr getelementptr inbounds ([4 x i32], ptr @t, i64 0, i64 2)
@address = global i64 add (i64 ptrtoint (ptr @t to i64), i64 12)
@relative = global i64 sub (i64 ptrtoint (ptr @t to i64), i64 ptrtoint (ptr @relative to i64))

define i32 @main() {
entry:
  %s = load ptr, ptr @self
  %t1 = icmp eq ptr %s, @self
  %is1 = icmp eq i1 %t1, true
  br i1 %is1, label %next1, label %wrong1
next1:
  %p = load ptr, ptr @third
  %t2 = load i32, ptr %p
  %is2 = icmp eq i32 %t2, 7
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = add i64 sub (i64 ptrtoint (ptr getelementptr (i32, ptr @t, i64 3) to i64), i64 ptrtoint (ptr @t to i64)), 0
  %is3 = icmp eq i64 %t3, 12
  br i1 %is3, label %next3, label %wrong3
next3:
  %r = load i64, ptr @relative
  %ti = add i64 %r, ptrtoint (ptr @relative to i64)
  %tp = inttoptr i64 %ti to ptr
  %t4 = load i32, ptr %tp
  %is4 = icmp eq i32 %t4, 5
  br i1 %is4, label %next4, label %wrong4
next4:
  %i = load i64, ptr @address
  %q = inttoptr i64 %i to ptr
  %v = load i32, ptr %q
  ret i32 %v
wrong1:
  ret i32 101
wrong2:
  ret i32 102
wrong3:
  ret i32 103
wrong4:
  ret i32 104
}
