; RUN: run %s
; EXPECT: exit 0
; WHY: On RISC-V a va_list is one pointer, passed by value, and this use of it is defined (RISC-V psABI, va_list; C17 7.21.6.10).
target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

@format = constant [4 x i8] c"%d\0A\00"
declare i32 @vprintf(ptr, ptr)

define void @say(ptr %format, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %arguments = load ptr, ptr %list
  call i32 @vprintf(ptr %format, ptr %arguments)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define i32 @main() {
  call void (ptr, ...) @say(ptr @format, i32 4)
  ret i32 0
}
