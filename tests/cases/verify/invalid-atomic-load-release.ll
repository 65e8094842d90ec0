; EXPECT: invalid ill-formed
; WHY: An atomic load cannot have release ordering.
define void @f(ptr %p) {
entry:
  %a = load atomic i32, ptr %p release, align 4 ; <- here
  ret void
}
