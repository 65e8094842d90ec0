; EXPECT: invalid ill-formed
; WHY: insertvalue stores a value of the field's type.
define void @f(i32 %i) {
entry:
  %a = insertvalue { i32, i64 } poison, i32 %i, 1 ; <- here
  ret void
}
