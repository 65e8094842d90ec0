; EXPECT: invalid ill-formed
; WHY: Fast-math flags need a floating-point result.
define void @f(i1 %c, i32 %i, i32 %j) {
entry:
  %a = select nnan i1 %c, i32 %i, i32 %j ; <- here
  ret void
}
