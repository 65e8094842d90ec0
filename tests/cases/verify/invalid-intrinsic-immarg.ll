; EXPECT: invalid immarg
; WHY: An immarg operand is a literal constant.
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(i1 %c, ptr %p) {
entry:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 %c) ; <- here
  ret void
}
