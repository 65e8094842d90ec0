; EXPECT: invalid ill-formed
; WHY: A branch condition has type i1.
define void @f(i32 %i) {
entry:
  br i32 %i, label %next, label %next ; <- here
next:
  ret void
}
