; EXPECT: invalid entry-predecessor
; WHY: The entry block has no predecessors, not even unreachable ones.
define void @f() {
entry:
  ret void
dead:
  br label %entry ; <- here
}
