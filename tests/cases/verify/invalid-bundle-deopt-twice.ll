; EXPECT: invalid operand-bundle
; WHY: A call has at most one deopt bundle.
declare void @g()
define void @f() {
entry:
  call void @g() [ "deopt"(), "deopt"() ] ; <- here
  ret void
}
