; EXPECT: invalid ill-formed
; WHY: An instruction after a terminator opens a new block, which needs a terminator of its own.
define i32 @f(i32 %i) {
entry:
  ret i32 %i
  %a = add i32 %i, 1
}
