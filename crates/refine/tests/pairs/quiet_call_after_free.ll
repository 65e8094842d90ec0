; `dereferenceable` is true only until the block is freed.
declare void @free(ptr)

declare i32 @q(ptr) #0

define i32 @src_refuted_quiet_call_after_free(ptr %p) {
  %r = call i32 @q(ptr dereferenceable(4) %p)
  call void @free(ptr %p)
  ret i32 %r
}

define i32 @tgt_refuted_quiet_call_after_free(ptr %p) {
  call void @free(ptr %p)
  %r = call i32 @q(ptr dereferenceable(4) %p)
  ret i32 %r
}

attributes #0 = { nounwind willreturn memory(none) }
