; EXPECT: invalid musttail
; WHY: A musttail call is followed at once by a ret.
define void @f(ptr %p) {
  musttail call void @f(ptr %p)
  store i8 0, ptr %p
  ret void
}
