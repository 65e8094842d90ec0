; EXPECT: invalid ill-formed
; WHY: Each opcode has its own set of flags, and udiv has no nsw.
define void @f(i32 %i, i32 %j) {
entry:
  %a = udiv nsw i32 %i, %j ; <- here
  ret void
}
