; EXPECT: invalid intrinsic-use
; WHY: An intrinsic has no body.
define i32 @llvm.ctpop.i32(i32 %n) { ; <- here
  ret i32 %n
}
