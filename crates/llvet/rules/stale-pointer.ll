; EXPECT: ub stale-pointer
declare ptr addrspace(1) @_langf_alloc(i32)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define void @may_collect() {
  ret void
}

define i32 @main() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @_langf_alloc(i32 1)
  store i64 1, ptr addrspace(1) %cell
  %call = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0,
      ptr elementtype(void ()) @may_collect, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %cell)]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %call, i32 0, i32 0)
  store i64 3, ptr addrspace(1) %cell ; <- here
  ; twin: store i64 3, ptr addrspace(1) %moved
  ret i32 0
}
