; EXPECT: invalid ill-formed
; WHY: The failure ordering of cmpxchg cannot release.
define void @f(ptr %p) {
entry:
  %a = cmpxchg ptr %p, i32 0, i32 1 seq_cst acq_rel ; <- here
  ret void
}
