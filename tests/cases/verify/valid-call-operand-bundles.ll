; EXPECT: valid
; WHY: Bundles may have known or unknown tags and any number of inputs.
declare void @g()
declare void @llvm.assume(i1)
define void @f(i32 %i, ptr %p) {
entry:
  call void @g() [ "deopt"(i32 %i, ptr %p), "mine"(), "mine"(float 1.0) ]
  call void %p() [ "kcfi"(i32 42) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16), "nonnull"(ptr %p) ]
  ret void
}
