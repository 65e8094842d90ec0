; EXPECT: invalid ill-formed
; WHY: An alignment is a power of two.
define void @f(i32 %i, ptr %p) {
entry:
  store i32 %i, ptr %p, align 3 ; <- here
  ret void
}
