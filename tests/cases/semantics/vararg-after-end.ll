; EXPECT: ub variadic-argument
; WHY: 'llvm.va_end' Intrinsic: the list is destroyed and cannot be read until it is started again
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

define i32 @first(i32 %n, ...) {
  %ap = alloca { i32, i32, ptr, ptr }
  call void @llvm.va_start.p0(ptr %ap)
  call void @llvm.va_end.p0(ptr %ap)
  %a = va_arg ptr %ap, i32 ; <- here
  ret i32 %a
}

define i32 @main() {
entry:
  %v = call i32 (i32, ...) @first(i32 1, i32 83)
  ret i32 %v
}
