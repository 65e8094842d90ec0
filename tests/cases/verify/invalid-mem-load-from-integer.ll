; EXPECT: invalid ill-formed
; WHY: A load's address is a pointer.
define void @f(i64 %l) {
entry:
  %a = load i32, i64 %l ; <- here
  ret void
}
