; EXPECT: invalid ill-formed
; WHY: Indices after the first step only into aggregates and vectors.
define void @f(ptr %p) {
entry:
  %a = getelementptr i32, ptr %p, i32 0, i32 1 ; <- here
  ret void
}
