; llvet diff lsr-stale-samesign.ll --opt 'opt-22 -passes=loop-reduce'
; The counter is rewritten to run from -4 to 0, and its comparison keeps samesign.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@bytes = global [8 x i8] c"abcdefgh"

define i8 @f(ptr %out) noinline {
entry:
  br label %head
head:
  %index = phi i64 [ 0, %entry ], [ %next, %body ]
  %again = icmp samesign ne i64 %index, 4
  br i1 %again, label %body, label %exit
body:
  %source = getelementptr i8, ptr @bytes, i64 %index
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %source, i64 1, i1 false)
  %next = add i64 %index, 1
  br label %head
exit:
  %last = load i8, ptr %out
  ret i8 %last
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() noinline optnone {
  %cell = alloca i8
  %got = call i8 @f(ptr %cell)
  %wrong = icmp ne i8 %got, 100
  %status = zext i1 %wrong to i32
  ret i32 %status
}
