; EXPECT: invalid ill-formed
; WHY: A call of a non-variadic type passes no extra arguments.
declare void @g(i32)
define void @f() {
entry:
  call void (i32) @g(i32 1, i32 2) ; <- here
  ret void
}
