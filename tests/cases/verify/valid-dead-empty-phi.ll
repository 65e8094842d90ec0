; EXPECT: valid
; WHY: A phi in a block without predecessors has no entries.
define void @f() {
entry:
  ret void
dead:
  %a = phi i32
  ret void
}
