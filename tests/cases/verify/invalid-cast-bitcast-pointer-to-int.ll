; EXPECT: invalid ill-formed
; WHY: bitcast does not convert between pointers and integers.
define void @f(ptr %p) {
entry:
  %a = bitcast ptr %p to i64 ; <- here
  ret void
}
