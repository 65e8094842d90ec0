; EXPECT: invalid intrinsic-use
; WHY: An intrinsic is only called, never used as a value.
declare void @llvm.trap()
define void @f(ptr %p) {
entry:
  store ptr @llvm.trap, ptr %p ; <- here
  ret void
}
