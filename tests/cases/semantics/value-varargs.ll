; EXPECT: exit 65
; WHY: va_arg over mixed types, more arguments than registers, va_copy, and a list handed to another function
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@k = global i64 20

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)
declare void @llvm.va_end.p0(ptr)

define i64 @rest(ptr %ap, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %s, %loop ]
  %x = va_arg ptr %ap, i64
  %s = add i64 %sum, %x
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %s
}

define i64 @mix(i32 %n, ...) {
  %ap = alloca { i32, i32, ptr, ptr }
  %copy = alloca { i32, i32, ptr, ptr }
  call void @llvm.va_start.p0(ptr %ap)
  %d = va_arg ptr %ap, double
  %p = va_arg ptr %ap, ptr
  call void @llvm.va_copy.p0(ptr %copy, ptr %ap)
  %all = call i64 @rest(ptr %ap, i32 %n)
  %two = call i64 @rest(ptr %copy, i32 2)
  call void @llvm.va_end.p0(ptr %copy)
  call void @llvm.va_end.p0(ptr %ap)
  %di = fptosi double %d to i64
  %pv = load i64, ptr %p
  %a = add i64 %di, %pv
  %b = add i64 %a, %all
  %c = add i64 %b, %two
  ret i64 %c
}

define i32 @main() {
entry:
  %v = call i64 (i32, ...) @mix(i32 8, double 4.5, ptr @k, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8)
  %good = icmp eq i64 %v, 63
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i64 %v, 97
  %out.m = trunc i64 %out.w to i32
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
}
