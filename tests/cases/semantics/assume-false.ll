; EXPECT: ub assume
; WHY: 'llvm.assume' Intrinsic: a false condition is UB
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @llvm.assume(i1)

define i32 @main() {
entry:
  %v = mul i32 6, 7
  %c = icmp ult i32 %v, 42
  call void @llvm.assume(i1 %c) ; <- here
  ret i32 %v
}
