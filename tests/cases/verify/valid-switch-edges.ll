; EXPECT: valid
; WHY: A switch may have no cases, an i1 operand or cases wider than 64 bits.
define void @f(i1 %c, i32 %i) {
entry:
  switch i32 %i, label %one []
one:
  switch i1 %c, label %two [ i1 true, label %two  i1 false, label %two ]
two:
  switch i128 1, label %exit [ i128 1, label %exit  i128 18446744073709551617, label %exit ]
exit:
  ret void
}
