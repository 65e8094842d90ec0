; EXPECT: ub uninitialised-field
declare ptr addrspace(1) @_langf_alloc(i32)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)

define void @may_collect() {
  ret void
}

define i32 @main() gc "statepoint-example" {
  %pair = call ptr addrspace(1) @_langf_alloc(i32 2)
  store i64 1, ptr addrspace(1) %pair
  ; twin: store [2 x i64] [i64 1, i64 1], ptr addrspace(1) %pair
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0( ; <- here
      i64 0, i32 0, ptr elementtype(void ()) @may_collect, i32 0, i32 0, i32 0, i32 0)
  ret i32 0
}
