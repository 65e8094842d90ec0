; EXPECT: invalid intrinsic-argument
; WHY: The locality operand of prefetch is between 0 and 3.
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
define void @f(ptr %p) {
entry:
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 1) ; <- here
  ret void
}
