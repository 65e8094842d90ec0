; EXPECT: valid
; WHY: The result of callbr is available on all of its edges.
define i32 @f(i32 %n) {
entry:
  %r = callbr i32 asm "", "=r,r,!i,!i"(i32 %n) to label %next [label %taken, label %taken]
next:
  ret i32 %r
taken:
  ret i32 %r
}
