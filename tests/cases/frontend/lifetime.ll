; EXPECT: ub lifetime
; FLAGS: --check all
; Mistake: lifetime.end comes before the last use
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
define void @fill(ptr %p, i32 %v) noinline {
  store volatile i32 %v, ptr %p
  ret void
}
define i32 @read(ptr %p) noinline {
  %v = load volatile i32, ptr %p
  ret i32 %v
}
define i32 @main() {
entry:
  %a = alloca [8 x i32]
  %b = alloca [8 x i32]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a, i32 1)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i32 2)
  %r = call i32 @read(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %b)
  %pr = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
