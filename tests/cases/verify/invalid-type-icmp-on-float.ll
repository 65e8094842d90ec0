; EXPECT: invalid ill-formed
; WHY: icmp compares integers or pointers.
define void @f(float %x) {
entry:
  %a = icmp eq float %x, %x ; <- here
  ret void
}
