; llvet diff early-cse-gep-types.ll --opt 'opt-14 -opaque-pointers -passes=early-cse'
; Addresses 1 and 2 bytes on are taken to be the same.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@bytes = global [4 x i8] c"\00\01\02\03"

define i8 @f(ptr %p) noinline {
  %one = getelementptr i8, ptr %p, i64 1
  %two = getelementptr i16, ptr %p, i64 1
  %first = load i8, ptr %one
  %second = load i8, ptr %two
  %result = add i8 %first, %second
  ret i8 %result
}

define i32 @main() noinline optnone {
  %got = call i8 @f(ptr @bytes)
  %wrong = icmp ne i8 %got, 3
  %status = zext i1 %wrong to i32
  ret i32 %status
}
