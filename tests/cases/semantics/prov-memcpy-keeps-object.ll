; EXPECT: ub out-of-bounds
; WHY: Pointer Aliasing Rules: a pointer copied by memcpy, even in two pieces, still belongs to its own object only
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @main() {
entry:
  %a = alloca i32
  %b = alloca i32
  %src = alloca ptr
  %dst = alloca ptr
  %ai = ptrtoint ptr %a to i64
  %bi = ptrtoint ptr %b to i64
  %d = sub i64 %bi, %ai
  %stray = getelementptr i8, ptr %a, i64 %d
  store ptr %stray, ptr %src
  call void @llvm.memcpy.p0.p0.i64(ptr %dst, ptr %src, i64 3, i1 false)
  %s3 = getelementptr i8, ptr %src, i64 3
  %d3 = getelementptr i8, ptr %dst, i64 3
  call void @llvm.memcpy.p0.p0.i64(ptr %d3, ptr %s3, i64 5, i1 false)
  %p = load ptr, ptr %dst
  store i32 95, ptr %p ; <- here
  %v = load i32, ptr %b
  ret i32 %v
}
