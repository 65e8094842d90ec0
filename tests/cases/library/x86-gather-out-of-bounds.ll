; EXPECT: ub out-of-bounds
; WHY: Each lane that a gather enables is a load of its own.
@table = global [3 x i64] zeroinitializer

define i32 @main() {
  %inside = call <2 x i64> @llvm.x86.avx2.gather.q.q(<2 x i64> poison, ptr @table, <2 x i64> <i64 2, i64 3>, <2 x i64> <i64 -1, i64 0>, i8 8)
  %past = call <2 x i64> @llvm.x86.avx2.gather.q.q(<2 x i64> poison, ptr @table, <2 x i64> <i64 2, i64 3>, <2 x i64> splat (i64 -1), i8 8) ; <- here
  ret i32 0
}
