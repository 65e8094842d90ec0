; EXPECT: ub overlap
define i32 @main() {
  %buffer = alloca [8 x i8]
  %next = getelementptr i8, ptr %buffer, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %next, ptr %buffer, i64 4, i1 false) ; <- here
  ; twin: call void @llvm.memmove.p0.p0.i64(ptr %next, ptr %buffer, i64 4, i1 false)
  ret i32 0
}
