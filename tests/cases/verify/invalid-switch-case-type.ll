; EXPECT: invalid ill-formed
; WHY: Case values have the type of the switch operand.
define void @f(i32 %i) {
entry:
  switch i32 %i, label %next [ i64 1, label %next ] ; <- here
next:
  ret void
}
