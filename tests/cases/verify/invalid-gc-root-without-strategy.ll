; EXPECT: invalid intrinsic-use
; WHY: gcroot needs a function that names a collector.
declare void @llvm.gcroot(ptr, ptr)
define void @f() {
entry:
  %slot = alloca ptr
  call void @llvm.gcroot(ptr %slot, ptr null)
  ret void
}
