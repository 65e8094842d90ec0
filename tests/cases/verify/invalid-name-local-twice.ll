; EXPECT: invalid redefinition
; WHY: A local is assigned exactly once.
define void @f(i32 %i) {
entry:
  %a = add i32 %i, 1
  %a = add i32 %i, 2 ; <- here
  ret void
}
