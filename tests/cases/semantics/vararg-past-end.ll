; EXPECT: ub variadic-argument
; WHY: 'va_arg' Instruction (and the C rule for va_arg): there must be a next argument
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

define i32 @sum2(i32 %n, ...) {
  %ap = alloca { i32, i32, ptr, ptr }
  call void @llvm.va_start.p0(ptr %ap)
  %a = va_arg ptr %ap, i32
  %b = va_arg ptr %ap, i32 ; <- here
  call void @llvm.va_end.p0(ptr %ap)
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @main() {
entry:
  %v = call i32 (i32, ...) @sum2(i32 2, i32 70)
  ret i32 %v
}
