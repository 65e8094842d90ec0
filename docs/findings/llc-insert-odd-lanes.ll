; llvet diff llc-insert-odd-lanes.ll --llc 'llc-14 -opaque-pointers -O2'
; Inserting in lane 0 changes lane 5.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <7 x i123> @f(i8 %lane) noinline {
  %result = insertelement <7 x i123> <i123 1, i123 0, i123 0, i123 0, i123 0, i123 64, i123 0>, i123 1, i8 %lane
  ret <7 x i123> %result
}

define i32 @main() noinline optnone {
  %lanes = call <7 x i123> @f(i8 0)
  %got = extractelement <7 x i123> %lanes, i64 5
  %wrong = icmp ne i123 %got, 64
  %status = zext i1 %wrong to i32
  ret i32 %status
}
