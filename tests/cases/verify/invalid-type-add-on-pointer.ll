; EXPECT: invalid ill-formed
; WHY: Pointers take no part in integer arithmetic.
define void @f(ptr %p) {
entry:
  %a = add ptr %p, %p ; <- here
  ret void
}
