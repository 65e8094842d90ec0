; EXPECT: invalid ill-formed
; WHY: A struct field index has type i32.
define void @f(ptr %p) {
entry:
  %a = getelementptr { i32, i64 }, ptr %p, i64 0, i64 1 ; <- here
  ret void
}
