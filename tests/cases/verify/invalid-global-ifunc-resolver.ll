; EXPECT: invalid ifunc
; WHY: An ifunc's resolver returns a pointer.
@fast = ifunc void (), ptr @pick
define i64 @pick() {
  ret i64 0
}
