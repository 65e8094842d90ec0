; EXPECT: exit 72
; WHY: on i386 a pointer takes four bytes, i64 and double align to four, and x86_fp80 occupies twelve
target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i386-unknown-linux-gnu"

%S = type { i8, ptr, i64, double, x86_fp80 }
@x = global i32 72
@table = global [2 x ptr] [ptr null, ptr @x]

define i32 @main() {
entry:
  %f2 = getelementptr %S, ptr null, i32 0, i32 2
  %t1 = ptrtoint ptr %f2 to i32
  %is1 = icmp eq i32 %t1, 8
  br i1 %is1, label %next1, label %wrong1
next1:
  %size = getelementptr %S, ptr null, i32 1
  %t2 = ptrtoint ptr %size to i32
  %is2 = icmp eq i32 %t2, 36
  br i1 %is2, label %next2, label %wrong2
next2:
  %odd = getelementptr { i32, i64 }, ptr null, i32 0, i32 1
  %t3 = ptrtoint ptr %odd to i32
  %is3 = icmp eq i32 %t3, 4
  br i1 %is3, label %next3, label %wrong3
next3:
  %slot = getelementptr i8, ptr @table, i32 4
  %p = load ptr, ptr %slot
  %v = load i32, ptr %p
  ret i32 %v
wrong1:
  ret i32 101
wrong2:
  ret i32 102
wrong3:
  ret i32 103
}
