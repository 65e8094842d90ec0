; EXPECT: ub assume
; WHY: Assume Operand Bundles: the bytes must be dereferenceable at the assume, and may be freed afterwards
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @llvm.assume(i1)

define i32 @main() {
entry:
  %a = call ptr @malloc(i64 8)
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %a, i64 9) ] ; <- here
  call void @free(ptr %a)
  %v = mul i32 9, 7
  ret i32 %v
}
