; EXPECT: valid
; WHY: A reference to an attribute group that is never defined is ignored.
declare void @g() #7
define void @f() {
entry:
  call void @g() #8
  ret void
}
