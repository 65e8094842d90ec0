; EXPECT: invalid metadata-attachment
; WHY: The two bounds of a range differ.
define void @f(ptr %p) {
entry:
  %a = load i32, ptr %p, !range !0
  ret void
}
!0 = !{i32 5, i32 5} ; <- here
