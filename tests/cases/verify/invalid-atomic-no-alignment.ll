; EXPECT: invalid ill-formed
; WHY: An atomic store states its alignment.
define void @f(i32 %i, ptr %p) {
entry:
  store atomic i32 %i, ptr %p seq_cst ; <- here
  ret void
}
