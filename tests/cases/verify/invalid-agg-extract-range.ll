; EXPECT: invalid ill-formed
; WHY: An extractvalue index is within the aggregate.
define void @f() {
entry:
  %a = extractvalue [2 x i32] zeroinitializer, 2 ; <- here
  ret void
}
