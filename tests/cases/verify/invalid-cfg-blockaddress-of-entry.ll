; EXPECT: invalid entry-predecessor
; WHY: The address of the entry block cannot be taken.
@target = global ptr blockaddress(@f, %entry) ; <- here
define void @f() {
entry:
  br label %next
next:
  ret void
}
