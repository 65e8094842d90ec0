; EXPECT: invalid ill-formed
; WHY: Control never falls from one block into the next label.
define void @f(i32 %i) {
entry:
  %a = add i32 %i, 1
next:
  ret void
}
