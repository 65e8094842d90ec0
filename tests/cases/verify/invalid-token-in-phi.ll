; EXPECT: invalid restricted-type
; WHY: A token cannot flow through a phi.
define void @f() {
entry:
  br label %join
join:
  %t = phi token [ none, %entry ] ; <- here
  ret void
}
