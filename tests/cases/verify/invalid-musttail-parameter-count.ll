; EXPECT: invalid musttail
; WHY: Under the C convention, a musttail callee has the caller's parameter list.
declare void @g(i32, i32)
define void @f(i32 %n) {
  musttail call void @g(i32 %n, i32 %n)
  ret void
}
