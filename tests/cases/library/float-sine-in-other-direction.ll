; EXPECT: unsupported
; WHY: A library's transcendental functions are modelled only when rounding to nearest.
declare double @sin(double)

define i32 @main() strictfp {
  call void @llvm.set.rounding(i32 2) strictfp
  %sine = call double @sin(double 1.0) strictfp ; <- here
  ret i32 0
}
