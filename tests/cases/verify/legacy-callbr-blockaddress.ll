; EXPECT: valid
; WHY: callbr passes each indirect target again as a blockaddress argument.
; LLVM: 13 14
define void @f() {
  callbr void asm sideeffect "", "X"(i8* blockaddress(@f, %taken)) to label %next [label %taken]
next:
  ret void
taken:
  ret void
}
