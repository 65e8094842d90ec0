; EXPECT: invalid redefinition
; WHY: Two blocks of one function cannot share a name.
define void @f() {
entry:
  br label %next
next:
  ret void
next:
  ret void
}
