; EXPECT: invalid ill-formed
; WHY: Arguments have the types of the function type the call states.
declare void @g(i32)
define void @f() {
entry:
  call void (i32) @g(i64 1) ; <- here
  ret void
}
