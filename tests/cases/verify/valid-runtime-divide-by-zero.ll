; EXPECT: valid
; WHY: Dividing by a literal zero or shifting too far is well formed; the trouble comes when it runs.
define void @f(i32 %i) {
entry:
  %a = udiv i32 %i, 0
  %r = srem i32 -2147483648, -1
  %s = shl i32 %i, 32
  ret void
}
