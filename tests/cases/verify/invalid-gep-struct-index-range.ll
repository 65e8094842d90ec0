; EXPECT: invalid ill-formed
; WHY: A struct field index names a field that exists.
define void @f(ptr %p) {
entry:
  %a = getelementptr { i32, i64 }, ptr %p, i32 0, i32 2 ; <- here
  ret void
}
