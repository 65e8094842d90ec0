; EXPECT: invalid special-global
; WHY: llvm.global_ctors has appending linkage.
@llvm.global_ctors = internal global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }] ; <- here
define void @f() {
entry:
  fence seq_cst
  ret void
}
