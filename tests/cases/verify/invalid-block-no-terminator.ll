; EXPECT: invalid ill-formed
; WHY: Every block ends with a terminator.
define void @f(i32 %i) {
entry:
  %a = add i32 %i, 1
}
