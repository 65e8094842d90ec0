; EXPECT: exit 0
; WHY: LLVM reads these as plain IR.
declare <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32>, <4 x i32>)
declare <2 x i64> @llvm.x86.sse41.pmuldq(<4 x i32>, <4 x i32>)
declare <2 x i64> @llvm.x86.sse41.pmovzxdq(<4 x i32>)

define i32 @main() {
  %greater = call <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32> <i32 -5, i32 1, i32 -7, i32 2>, <4 x i32> splat (i32 -6))
  %products = call <2 x i64> @llvm.x86.sse41.pmuldq(<4 x i32> %greater, <4 x i32> splat (i32 3))
  %wide = call <2 x i64> @llvm.x86.sse41.pmovzxdq(<4 x i32> %greater)
  %a = extractelement <2 x i64> %products, i32 1
  %b = extractelement <2 x i64> %wide, i32 0
  %ok0 = icmp eq i64 %a, -18
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i64 %b, 4294967291
  call void @llvm.assume(i1 %ok1)
  ret i32 0
}
