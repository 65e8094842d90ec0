; EXPECT: invalid intrinsic-signature
; WHY: The operands of an overloaded intrinsic agree with the overload.
declare i32 @llvm.smax.i32(i32, i64)
define void @f(i32 %i) {
entry:
  %a = call i32 @llvm.smax.i32(i32 %i, i64 1)
  ret void
}
