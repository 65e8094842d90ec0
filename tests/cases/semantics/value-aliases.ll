; EXPECT: exit 34
; WHY: an alias names the same memory or function, at an offset or through another alias
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global [3 x i32] [i32 1, i32 2, i32 3]
@mid = alias i32, getelementptr inbounds (i32, ptr @g, i64 1)
@again = internal alias i32, ptr @mid
@twice = alias i32 (i32), ptr @double

define i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

define i32 @main() {
entry:
  store i32 17, ptr @again
  %p = getelementptr i32, ptr @g, i64 1
  %t1 = load i32, ptr %p
  %is1 = icmp eq i32 %t1, 17
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = icmp eq ptr %p, @mid
  %is2 = icmp eq i1 %t2, true
  br i1 %is2, label %next2, label %wrong2
next2:
  %last = getelementptr inbounds i32, ptr @mid, i64 1
  %t3 = load i32, ptr %last
  %is3 = icmp eq i32 %t3, 3
  br i1 %is3, label %next3, label %wrong3
next3:
  %v = call i32 @twice(i32 %t1)
  ret i32 %v
wrong1:
  ret i32 101
wrong2:
  ret i32 102
wrong3:
  ret i32 103
}
