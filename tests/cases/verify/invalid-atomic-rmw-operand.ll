; EXPECT: invalid ill-formed
; WHY: atomicrmw add takes an integer.
define void @f(float %x, ptr %p) {
entry:
  %a = atomicrmw add ptr %p, float %x monotonic ; <- here
  ret void
}
