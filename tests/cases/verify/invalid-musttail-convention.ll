; EXPECT: invalid musttail
; WHY: A musttail call uses the caller's calling convention.
declare fastcc void @g()
define void @f() {
  musttail call fastcc void @g()
  ret void
}
