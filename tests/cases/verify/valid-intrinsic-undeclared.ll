; EXPECT: valid
; WHY: An intrinsic may be called without a declaration and without its type suffix.
define void @f(i32 %i, i64 %l) {
entry:
  %a = call i32 @llvm.ctpop.i32(i32 %i)
  %m = call i64 @llvm.umax(i64 %l, i64 1)
  %o = call { i32, i1 } @llvm.sadd.with.overflow(i32 %i, i32 1)
  ret void
}
