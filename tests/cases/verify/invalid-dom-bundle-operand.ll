; EXPECT: invalid dominance
; WHY: Operand bundle inputs obey dominance like other operands.
declare void @g()
define void @f(i32 %i) {
entry:
  call void @g() [ "deopt"(i32 %late) ] ; <- here
  %late = add i32 %i, 1
  ret void
}
