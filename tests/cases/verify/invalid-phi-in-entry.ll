; EXPECT: invalid phi-entries
; WHY: A phi in the entry block has no edge to take a value from.
define void @f() {
entry:
  %r = phi i32 [ 0, %entry ] ; <- here
  ret void
}
