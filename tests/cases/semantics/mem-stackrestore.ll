; EXPECT: ub use-after-return
; WHY: 'llvm.stacksave' Intrinsic: restoring the stack releases allocas made after the save and keeps earlier ones
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

define i32 @main() {
entry:
  %old = alloca i32
  br label %scope
scope:
  %sp = call ptr @llvm.stacksave.p0()
  %new = alloca i32
  call void @llvm.stackrestore.p0(ptr %sp)
  store i32 78, ptr %new ; <- here
  %v = load i32, ptr %old
  ret i32 %v
}
