; EXPECT: valid
; WHY: An instruction after a terminator silently opens a new unnamed block.
define i32 @f() {
  ret i32 0
  ret i32 1
  unreachable
}
