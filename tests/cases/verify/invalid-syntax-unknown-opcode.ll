; EXPECT: invalid syntax
; WHY: An instruction starts with a known opcode.
define void @f(i32 %i) {
entry:
  %a = iadd i32 %i, 1 ; <- here
  ret void
}
