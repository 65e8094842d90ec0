; EXPECT: valid
; WHY: An invoked statepoint is relocated through its token on one edge and its landingpad on the other.
declare i32 @pers(...)
declare i32 @g(i32)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare i32 @llvm.experimental.gc.result.i32(token)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
define void @f(ptr addrspace(1) %obj) gc "statepoint-example" personality ptr @pers {
entry:
  %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
  %t = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(i32 (i32)) @g, i32 1, i32 0, i32 5, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %obj, ptr addrspace(1) %field) ] to label %ok unwind label %pad
pad:
  %e = landingpad token cleanup
  %obj.pad = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %e, i32 0, i32 0)
  ret void
ok:
  %r = call i32 @llvm.experimental.gc.result.i32(token %t)
  %field.ok = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  ret void
}
