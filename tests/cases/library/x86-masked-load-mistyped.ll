; EXPECT: unsupported
; WHY: The verifier does not know the targets' intrinsics, so a mask with too few lanes reaches the machine.
@table = global [4 x i64] zeroinitializer

define i32 @main() {
  %lanes = call <4 x i64> @llvm.x86.avx2.maskload.q.256(ptr @table, <2 x i64> splat (i64 -1)) ; <- here
  ret i32 0
}
