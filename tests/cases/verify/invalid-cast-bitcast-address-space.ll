; EXPECT: invalid ill-formed
; WHY: bitcast does not change the address space.
define void @f(ptr %p) {
entry:
  %a = bitcast ptr %p to ptr addrspace(1) ; <- here
  ret void
}
