; EXPECT: invalid undefined-name
; WHY: A branch target is a block of the same function.
define void @f() {
entry:
  br label %nowhere ; <- here
next:
  ret void
}
