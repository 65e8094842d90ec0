; EXPECT: ub undefined-operand
define i32 @main() {
  %buffer = alloca [8 x i8]
  call void @llvm.memset.p0.i64(ptr %buffer, i8 0, i64 undef, i1 false) ; <- here
  ; twin: call void @llvm.memset.p0.i64(ptr %buffer, i8 0, i64 8, i1 false)
  ret i32 0
}
