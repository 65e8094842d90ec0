; EXPECT: ub lifetime
; WHY: Object Lifetime: a store to a stack object after lifetime.end is UB, while a second lifetime.end does nothing
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @main() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 84, ptr %a
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 0, ptr %a ; <- here
  ret i32 %v
}
