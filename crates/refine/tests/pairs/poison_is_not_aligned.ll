; An argument that breaks `align` is only poison, so the pointer need not be aligned.
declare void @g(ptr)

define i64 @src_refuted_poison_is_not_aligned(ptr %p) {
  call void @g(ptr align 8 %p)
  %e = getelementptr i8, ptr %p, i64 8
  %v = load i64, ptr %e, align 1
  ret i64 %v
}

define i64 @tgt_refuted_poison_is_not_aligned(ptr %p) {
  call void @g(ptr %p)
  %e = getelementptr i8, ptr %p, i64 8
  %v = load i64, ptr %e, align 8
  ret i64 %v
}
