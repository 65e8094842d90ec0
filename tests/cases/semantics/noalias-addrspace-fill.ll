; EXPECT: ub noalias-addrspace
; WHY: The object was allocated in an excluded address space, whatever the type of the pointer.
define i32 @main() {
  %private = alloca i64, addrspace(5)
  %generic = addrspacecast ptr addrspace(5) %private to ptr
  store i64 0, ptr %generic, !noalias.addrspace !{i32 1, i32 5}
  call void @llvm.memset.p0.i64(ptr %generic, i8 0, i64 8, i1 false), !noalias.addrspace !{i32 5, i32 6} ; <- here
  ret i32 0
}
