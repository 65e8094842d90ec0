; EXPECT: exit 0
; WHY: `fmaximumnum` and its kin pass over a NaN.
@cell = global float +qnan

define i32 @main() {
  %old = atomicrmw fmaximumnum ptr @cell, float 2.0 monotonic
  %kept = atomicrmw fminimumnum ptr @cell, float +qnan monotonic
  %now = load float, ptr @cell
  %a = fptosi float %now to i32
  %least = call float @llvm.vector.reduce.fminimumnum.v3f32(<3 x float> <float 5.0, float +qnan, float 3.0>)
  %b = fptosi float %least to i32
  %seven = sitofp nsz i32 7 to float
  %c = fptosi float %seven to i32
  %ok0 = icmp eq i32 %a, 2
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i32 %b, 3
  call void @llvm.assume(i1 %ok1)
  %ok2 = icmp eq i32 %c, 7
  call void @llvm.assume(i1 %ok2)
  ret i32 0
}
