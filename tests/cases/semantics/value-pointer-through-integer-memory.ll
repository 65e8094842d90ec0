; EXPECT: exit 56
; WHY: a pointer survives being copied as an i64 or a vector, or stored as an integer and loaded as a pointer
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  store i32 56, ptr %a
  %s1 = alloca ptr
  %s2 = alloca ptr
  %s3 = alloca ptr
  store ptr %a, ptr %s1
  %i = load i64, ptr %s1
  store i64 %i, ptr %s2
  %p = load ptr, ptr %s2
  %t1 = load i32, ptr %p
  %is1 = icmp eq i32 %t1, 56
  br i1 %is1, label %next1, label %wrong1
next1:
  %w = load <2 x i32>, ptr %s1
  store <2 x i32> %w, ptr %s3
  %q = load ptr, ptr %s3
  %t2 = load i32, ptr %q
  %is2 = icmp eq i32 %t2, 56
  br i1 %is2, label %next2, label %wrong2
next2:
  %j = ptrtoint ptr %a to i64
  %t3 = icmp eq i64 %i, %j
  %is3 = icmp eq i1 %t3, true
  br i1 %is3, label %next3, label %wrong3
next3:
  store i64 %j, ptr %s2
  %r = load ptr, ptr %s2
  %v = load i32, ptr %r
  ret i32 %v
wrong1:
  ret i32 101
wrong2:
  ret i32 102
wrong3:
  ret i32 103
}
