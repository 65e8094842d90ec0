; EXPECT: exit 95
; WHY: initializes and writeonly bind only accesses through that argument, so the old bytes stay readable through another one
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @assign(ptr writeonly captures(none) initializes((0, 8)) %to, ptr readonly captures(none) %from) memory(argmem: readwrite) {
  %x = load i64, ptr %from
  store i64 %x, ptr %to
  ret void
}

define i32 @main() {
entry:
  %a = alloca i64
  store i64 93, ptr %a
  call void @assign(ptr %a, ptr %a)
  %v = load i64, ptr %a
  %good = icmp eq i64 %v, 93
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i64 %v, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
