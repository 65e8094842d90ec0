; EXPECT: exit 0
; WHY: The integer intrinsics of LLVM 23 and 24 give what LangRef says.
define i32 @main() {
  %a = call i8 @llvm.pext.i8(i8 u0xB6, i8 u0xF0)
  %b = call i8 @llvm.pdep.i8(i8 u0x0B, i8 u0xCC)
  %c = call i8 @llvm.smulh.i8(i8 -128, i8 3)
  %d = call i8 @llvm.umulh.i8(i8 -128, i8 3)
  %e = call i64 @llvm.umulh.i64(i64 -1, i64 -1)
  %mask = call <4 x i1> @llvm.mask.beforefirst.v4i1(<4 x i1> <i1 0, i1 0, i1 1, i1 0>)
  %f = bitcast <4 x i1> %mask to i4
  %safe = call <4 x i1> @llvm.loop.dependence.war.mask.v4i1.i64(i64 16, i64 28, i64 4)
  %g = bitcast <4 x i1> %safe to i4
  %quotients = call <2 x i32> @llvm.masked.sdiv.v2i32(<2 x i32> <i32 -9, i32 1>, <2 x i32> <i32 2, i32 0>, <2 x i1> <i1 1, i1 0>)
  %h = extractelement <2 x i32> %quotients, i32 0
  %remainders = call <2 x i32> @llvm.masked.urem.v2i32(<2 x i32> <i32 1, i32 9>, <2 x i32> <i32 0, i32 4>, <2 x i1> <i1 0, i1 1>)
  %i = extractelement <2 x i32> %remainders, i32 1
  %ok0 = icmp eq i8 %a, 11
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i8 %b, u0x8C
  call void @llvm.assume(i1 %ok1)
  %ok2 = icmp eq i8 %c, -2
  call void @llvm.assume(i1 %ok2)
  %ok3 = icmp eq i8 %d, 1
  call void @llvm.assume(i1 %ok3)
  %ok4 = icmp eq i64 %e, -2
  call void @llvm.assume(i1 %ok4)
  %ok5 = icmp eq i4 %f, 3
  call void @llvm.assume(i1 %ok5)
  %ok6 = icmp eq i4 %g, 7
  call void @llvm.assume(i1 %ok6)
  %ok7 = icmp eq i32 %h, -4
  call void @llvm.assume(i1 %ok7)
  %ok8 = icmp eq i32 %i, 1
  call void @llvm.assume(i1 %ok8)
  ret i32 0
}
