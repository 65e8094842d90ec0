; EXPECT: valid
; WHY: Under tailcc a musttail callee may have a different parameter list.
declare tailcc i64 @g(i64, i64, ptr)
declare void @h()
define tailcc i64 @f(i64 %n) {
  notail call void @h()
  tail call void @h()
  %r = musttail call tailcc i64 @g(i64 %n, i64 1, ptr null)
  ret i64 %r
}
