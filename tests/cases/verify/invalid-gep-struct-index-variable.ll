; EXPECT: invalid ill-formed
; WHY: A struct field is selected by a constant.
define void @f(i32 %i, ptr %p) {
entry:
  %a = getelementptr { i32, i64 }, ptr %p, i32 0, i32 %i ; <- here
  ret void
}
