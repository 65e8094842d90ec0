; EXPECT: invalid ill-formed
; WHY: A shuffle's result has as many lanes as its mask.
define void @f(ptr %p, <4 x i32> %v) {
entry:
  %a = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> zeroinitializer
  store <4 x i32> %a, ptr %p
  ret void
}
