; EXPECT: invalid dominance
; WHY: Reachable code cannot use a value defined in unreachable code.
define void @f(i32 %i) {
entry:
  br label %live
dead:
  %a = add i32 %i, 1
  br label %live
live:
  %r = add i32 %a, 1 ; <- here
  ret void
}
