; EXPECT: invalid atomic
; WHY: An atomic access covers a power-of-two number of bytes.
define void @f(ptr %p) {
entry:
  %a = load atomic i24, ptr %p monotonic, align 4 ; <- here
  ret void
}
