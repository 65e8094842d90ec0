; EXPECT: invalid ill-formed
; WHY: Case values are integer constants.
define void @f(i32 %i, i32 %j) {
entry:
  switch i32 %i, label %next [ i32 %j, label %next ] ; <- here
next:
  ret void
}
