; What has no meaning of its own is proved where it is unchanged. The rest have one.
declare void @use(i32)
declare i32 @__CxxFrameHandler3(...)
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare ptr @memchr(ptr, i32, i64)
declare ptr @strchr(ptr, i32)
declare ptr @strdup(ptr)
declare ptr @stpcpy(ptr, ptr)
@text = constant [4 x i8] c"abc\00"

define i32 @src_proved_assembly_kept(i32 %x) {
  %a = mul i32 %x, 2
  %r = call i32 asm "bswap $0", "=r,0"(i32 %a)
  ret i32 %r
}
define i32 @tgt_proved_assembly_kept(i32 %x) {
  %a = shl i32 %x, 1
  %r = call i32 asm "bswap $0", "=r,0"(i32 %a)
  ret i32 %r
}

define i32 @src_undecided_assembly_changed(i32 %x) {
  %r = call i32 asm "bswap $0", "=r,0"(i32 %x)
  ret i32 %r
}
define i32 @tgt_undecided_assembly_changed(i32 %x) {
  %r = call i32 asm "not $0", "=r,0"(i32 %x)
  ret i32 %r
}

define <vscale x 4 x i32> @src_proved_scalable_vector_kept(<vscale x 4 x i32> %v, i32 %x) {
  %a = mul i32 %x, 2
  %r = insertelement <vscale x 4 x i32> %v, i32 %a, i32 7
  ret <vscale x 4 x i32> %r
}
define <vscale x 4 x i32> @tgt_proved_scalable_vector_kept(<vscale x 4 x i32> %v, i32 %x) {
  %a = shl i32 %x, 1
  %r = insertelement <vscale x 4 x i32> %v, i32 %a, i32 7
  ret <vscale x 4 x i32> %r
}

define i32 @src_proved_variadic_dead_store(ptr %p, ...) {
  %l = alloca [24 x i8]
  store i8 1, ptr %p
  store i8 2, ptr %p
  call void @llvm.va_start.p0(ptr %l)
  %r = va_arg ptr %l, i32
  ret i32 %r
}
define i32 @tgt_proved_variadic_dead_store(ptr %p, ...) {
  %l = alloca [24 x i8]
  store i8 2, ptr %p
  call void @llvm.va_start.p0(ptr %l)
  %r = va_arg ptr %l, i32
  ret i32 %r
}

define i32 @src_undecided_variadic_merged(ptr %l) {
  %a = va_arg ptr %l, i32
  %b = va_arg ptr %l, i32
  ret i32 %b
}
define i32 @tgt_undecided_variadic_merged(ptr %l) {
  %a = va_arg ptr %l, i32
  ret i32 %a
}

define void @src_proved_empty_cleanup() personality ptr @__CxxFrameHandler3 {
  invoke void @use(i32 0) to label %end unwind label %empty
empty:
  %e = cleanuppad within none []
  cleanupret from %e unwind label %pad
pad:
  %c = cleanuppad within none []
  cleanupret from %c unwind to caller
end:
  ret void
}
define void @tgt_proved_empty_cleanup() personality ptr @__CxxFrameHandler3 {
  invoke void @use(i32 0) to label %end unwind label %pad
pad:
  %c = cleanuppad within none []
  cleanupret from %c unwind to caller
end:
  ret void
}

define void @src_proved_other_space_dead_store(ptr addrspace(1) %p) {
  store i8 1, ptr addrspace(1) %p
  store i8 2, ptr addrspace(1) %p
  ret void
}
define void @tgt_proved_other_space_dead_store(ptr addrspace(1) %p) {
  store i8 2, ptr addrspace(1) %p
  ret void
}

; An object may lie at zero there.
define i1 @src_undecided_other_space_null(ptr addrspace(1) %p) {
  store i8 1, ptr addrspace(1) %p
  %r = icmp eq ptr addrspace(1) %p, null
  ret i1 %r
}
define i1 @tgt_undecided_other_space_null(ptr addrspace(1) %p) {
  store i8 1, ptr addrspace(1) %p
  ret i1 false
}

define void @src_undecided_other_space_store_to_null() {
  store i8 1, ptr addrspace(1) null
  ret void
}
define void @tgt_undecided_other_space_store_to_null() {
  unreachable
}

define i8 @src_undecided_other_space_changed() {
  %v = load i8, ptr addrspace(1) null
  ret i8 %v
}
define i8 @tgt_undecided_other_space_changed() {
  %v = load i8, ptr addrspace(2) null
  ret i8 %v
}

define i8 @src_undecided_other_space_reloaded(ptr %p) {
  %q = load ptr addrspace(1), ptr %p
  %v = load i8, ptr addrspace(1) %q
  ret i8 %v
}
define i8 @tgt_undecided_other_space_reloaded(ptr %p) {
  %q = load ptr, ptr %p
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @src_undecided_speculated_recursion() speculatable memory(none) willreturn nounwind {
  ret i8 1
}
define i8 @tgt_undecided_speculated_recursion() speculatable memory(none) willreturn nounwind {
  %r = call i8 @tgt_undecided_speculated_recursion()
  ret i8 1
}

; For `and undef, 1` the target may give 2.
define i8 @src_undecided_partly_undef(i8 %a) {
  ret i8 %a
}
define i8 @tgt_undecided_partly_undef(i8 %a) {
  %b = add i8 %a, %a
  %c = sub i8 %b, %a
  ret i8 %c
}

define void @src_undecided_tag_over_untagged_bytes(ptr %p) {
  store i16 0, ptr %p, !tbaa !2
  store i8 1, ptr %p
  ret void
}
define void @tgt_undecided_tag_over_untagged_bytes(ptr %p) {
  store i16 1, ptr %p, !tbaa !2
  ret void
}

define void @src_proved_unordered_overwritten(ptr %p) {
  store atomic i32 1, ptr %p unordered, align 4
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}
define void @tgt_proved_unordered_overwritten(ptr %p) {
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}

define void @src_undecided_unordered_extra_value(ptr %p) {
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}
define void @tgt_undecided_unordered_extra_value(ptr %p) {
  store atomic i32 1, ptr %p unordered, align 4
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}

define void @src_undecided_unordered_made_plain(ptr %p) {
  store atomic i32 2, ptr %p unordered, align 4
  ret void
}
define void @tgt_undecided_unordered_made_plain(ptr %p) {
  store i32 2, ptr %p, align 4
  ret void
}

define void @src_undecided_elements_narrowed(ptr %p) {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %p, i8 1, i64 8, i32 4)
  ret void
}
define void @tgt_undecided_elements_narrowed(ptr %p) {
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %p, i8 1, i64 8, i32 2)
  ret void
}

define i8 @src_proved_invariant_group(ptr %p) {
  store i8 1, ptr %p, !invariant.group !{}
  call void @use(i32 0)
  %v = load i8, ptr %p, !invariant.group !{}
  ret i8 %v
}
define i8 @tgt_proved_invariant_group(ptr %p) {
  store i8 1, ptr %p, !invariant.group !{}
  call void @use(i32 0)
  ret i8 1
}

define i8 @src_undecided_invariant_group_laundered(ptr %p) {
  store i8 1, ptr %p, !invariant.group !{}
  %q = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  call void @use(i32 0)
  %v = load i8, ptr %q, !invariant.group !{}
  ret i8 %v
}
define i8 @tgt_undecided_invariant_group_laundered(ptr %p) {
  store i8 1, ptr %p, !invariant.group !{}
  %q = call ptr @llvm.launder.invariant.group.p0(ptr %p)
  call void @use(i32 0)
  ret i8 1
}

define ptr @src_proved_search_in_constant(i32 noundef %c) {
  %r = call ptr @memchr(ptr @text, i32 %c, i64 1)
  ret ptr %r
}
define ptr @tgt_proved_search_in_constant(i32 noundef %c) {
  %b = trunc i32 %c to i8
  %is = icmp eq i8 %b, 97
  %r = select i1 %is, ptr @text, ptr null
  ret ptr %r
}

define ptr @src_refuted_search_for_the_end() {
  %r = call ptr @strchr(ptr @text, i32 0)
  ret ptr %r
}
define ptr @tgt_refuted_search_for_the_end() {
  ret ptr null
}

define i1 @src_proved_comparison_with_empty(ptr %p) {
  %c = call i32 @strcmp(ptr %p, ptr getelementptr (i8, ptr @text, i64 3))
  %r = icmp eq i32 %c, 0
  ret i1 %r
}
define i1 @tgt_proved_comparison_with_empty(ptr %p) {
  %b = load i8, ptr %p
  %r = icmp eq i8 %b, 0
  ret i1 %r
}

define i1 @src_bounded_length_is_zero(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i1 @tgt_bounded_length_is_zero(ptr %p) {
  %b = load i8, ptr %p
  %r = icmp eq i8 %b, 0
  ret i1 %r
}

define ptr @src_proved_copy_of_constant(ptr %p) {
  %r = call ptr @stpcpy(ptr %p, ptr @text)
  ret ptr %r
}
define ptr @tgt_proved_copy_of_constant(ptr %p) {
  store i32 6513249, ptr %p, align 1
  %r = getelementptr i8, ptr %p, i64 3
  ret ptr %r
}

define i64 @src_proved_size_of_duplicate() {
  %p = call ptr @strdup(ptr @text)
  %r = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %r
}
define i64 @tgt_proved_size_of_duplicate() {
  ret i64 4
}

define i64 @src_refuted_size_too_small() {
  %r = call i64 @llvm.objectsize.i64.p0(ptr @text, i1 false, i1 true, i1 false)
  ret i64 %r
}
define i64 @tgt_refuted_size_too_small() {
  ret i64 3
}

!0 = !{!"root"}
!1 = !{!"short", !0, i64 0}
!2 = !{!1, !1, i64 0}
