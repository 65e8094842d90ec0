; EXPECT: ub lifetime
; WHY: Object Lifetime: a load from a stack object outside its lifetime is not UB but gives poison
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @main() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 86, ptr %a
  %early = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %late = load i32, ptr %a
  %v = add i32 %late, 0
  %good = icmp eq i32 %v, 86
  br i1 %good, label %pass, label %fail ; <- here
pass:
  ret i32 %v
fail:
  ret i32 100
}
