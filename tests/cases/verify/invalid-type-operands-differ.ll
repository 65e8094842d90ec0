; EXPECT: invalid ill-formed
; WHY: Both operands of a binary operator have the stated type.
define void @f(i32 %i, i64 %l) {
entry:
  %a = add i32 %i, %l ; <- here
  ret void
}
