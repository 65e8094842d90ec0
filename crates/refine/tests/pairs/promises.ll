; What the target adds is an obligation.

@counter = global i32 0
@slot = global ptr null
@table = constant i8 7
@larger = external global { i32, [0 x i32] }

declare void @effect()
declare void @take(ptr)
declare void @compare(ptr captures(address))
declare void @keep(ptr readonly)
declare ptr @make()
declare void @use(ptr captures(none)) memory(argmem: readwrite)
declare ptr @malloc(i64)
declare i64 @strlen(ptr)

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = !{float 2.5}
!8 = !{i64 8}

define void @src_undecided_errno(ptr %unused) {
  store i32 1, ptr @counter
  ret void
}
define void @tgt_undecided_errno(ptr %unused) memory(errnomem: write) {
  store i32 1, ptr @counter
  ret void
}

define void @src_undecided_nofree(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_undecided_nofree(ptr nofree %p) {
  call void @use(ptr %p)
  ret void
}

define void @src_undecided_address_captured(ptr %p) {
  call void @compare(ptr %p)
  ret void
}
define void @tgt_undecided_address_captured(ptr captures(none) %p) {
  call void @compare(ptr %p)
  ret void
}

define void @src_undecided_provenance_captured(ptr %p) {
  call void @take(ptr %p)
  ret void
}
define void @tgt_undecided_provenance_captured(ptr captures(address) %p) {
  call void @take(ptr %p)
  ret void
}

define void @src_undecided_written_through_copy(ptr %p) {
  call void @keep(ptr %p)
  call void @effect()
  ret void
}
define void @tgt_undecided_written_through_copy(ptr readonly %p) {
  call void @keep(ptr %p)
  call void @effect()
  ret void
}

define void @src_proved_other_pointer_written(ptr %p) {
  %q = call ptr @make()
  store i8 1, ptr %q
  ret void
}
define void @tgt_proved_other_pointer_written(ptr readonly captures(none) %p) {
  %q = call ptr @make()
  store i8 1, ptr %q
  ret void
}

define void @src_undecided_copied_out(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @llvm.memcpy.p0.p0.i64(ptr @slot, ptr %box, i64 8, i1 false)
  ret void
}
define void @tgt_undecided_copied_out(ptr captures(none) %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @llvm.memcpy.p0.p0.i64(ptr @slot, ptr %box, i64 8, i1 false)
  ret void
}

define void @src_undecided_shown_in_a_local(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @take(ptr %box)
  ret void
}
define void @tgt_undecided_shown_in_a_local(ptr captures(none) %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @take(ptr %box)
  ret void
}

define ptr @src_undecided_returned_in_a_block(ptr %p) {
  %block = call ptr @malloc(i64 8)
  store ptr %p, ptr %block
  ret ptr %block
}
define ptr @tgt_undecided_returned_in_a_block(ptr captures(none) %p) {
  %block = call ptr @malloc(i64 8)
  store ptr %p, ptr %block
  ret ptr %block
}

define void @src_undecided_loop_ends() {
entry:
  br label %spin
spin:
  br label %spin
}
define void @tgt_undecided_loop_ends() willreturn {
entry:
  br label %spin
spin:
  br label %spin
}

define float @src_undecided_no_nans(float %x) {
  ret float %x
}
define float @tgt_undecided_no_nans(float %x) "no-nans-fp-math"="true" {
  ret float %x
}

define i8 @src_proved_returned_narrow(i8 noundef %x) {
  %r = add i8 %x, 0
  ret i8 %r
}
define i8 @tgt_proved_returned_narrow(i8 noundef returned %x) {
  %r = add i8 %x, 0
  ret i8 %r
}

define void @src_proved_constant_is_no_memory() {
  call void @use(ptr @table)
  ret void
}
define void @tgt_proved_constant_is_no_memory() memory(none) {
  call void @use(ptr @table)
  ret void
}

define ptr @src_undecided_allocator_is_memory() {
  %p = call ptr @malloc(i64 1)
  ret ptr %p
}
define ptr @tgt_undecided_allocator_is_memory() memory(none) {
  %p = call ptr @malloc(i64 1)
  ret ptr %p
}

define void @src_refuted_volatile_is_memory(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}
define void @tgt_refuted_volatile_is_memory(ptr %p) memory(argmem: readwrite) {
  store volatile i8 0, ptr %p
  ret void
}

define ptr @src_undecided_allocsize(i64 %n) {
  %p = call ptr @make()
  ret ptr %p
}
define ptr @tgt_undecided_allocsize(i64 %n) allocsize(0) {
  %p = call ptr @make()
  ret ptr %p
}

define i8 @src_undecided_no_poison(i8 %x) {
  %r = add nsw i8 %x, 1
  ret i8 %r
}
define i8 @tgt_undecided_no_poison(i8 %x) nocreateundeforpoison {
  %r = add nsw i8 %x, 1
  ret i8 %r
}

define void @src_undecided_mustprogress() {
  call void @effect()
  ret void
}
define void @tgt_undecided_mustprogress() mustprogress {
  call void @effect()
  ret void
}

define void @src_undecided_on_a_copy(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false)
  ret void
}
define void @tgt_undecided_on_a_copy(ptr noundef %p, ptr noundef %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false) memory(none)
  ret void
}

define i64 @src_replayed_on_a_library_call() {
  %s = alloca i8
  store i8 0, ptr %s
  %n = call i64 @strlen(ptr %s)
  ret i64 %n
}
define i64 @tgt_replayed_on_a_library_call() {
  %s = alloca i8
  store i8 0, ptr %s
  %n = call i64 @strlen(ptr readnone %s)
  ret i64 %n
}

define ptr @src_replayed_on_a_cast() {
  %p = inttoptr i64 0 to ptr
  ret ptr %p
}
define ptr @tgt_replayed_on_a_cast() {
  %p = inttoptr i64 0 to ptr, !dereferenceable !8
  ret ptr %p
}

define i32 @src_undecided_new_tags(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store float 2.0, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_undecided_new_tags(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @src_undecided_one_new_tag(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_undecided_one_new_tag(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @src_undecided_tag_of_another_access(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_undecided_tag_of_another_access(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @src_undecided_narrower_tag(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_undecided_narrower_tag(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @src_proved_wider_tag(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_proved_wider_tag(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @src_proved_tag_on_a_local(i32 %x) {
  ret i32 %x
}
define i32 @tgt_proved_tag_on_a_local(i32 %x) {
  %p = alloca i32
  store i32 %x, ptr %p, !tbaa !4
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @src_undecided_clash_on_a_local(float noundef %x) {
  %r = bitcast float %x to i32
  ret i32 %r
}
define i32 @tgt_undecided_clash_on_a_local(float noundef %x) {
  %p = alloca i32
  store float %x, ptr %p, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define float @src_undecided_flag_spreads(float noundef %a, float noundef %b, float noundef %c) {
  %m = fmul nnan float %a, %b
  %r = fadd nnan contract float %m, %c
  ret float %r
}
define float @tgt_undecided_flag_spreads(float noundef %a, float noundef %b, float noundef %c) {
  %m = fmul nnan contract float %a, %b
  %r = fadd nnan contract float %m, %c
  ret float %r
}

define float @src_proved_flags_kept(float noundef %a, float noundef %b, float noundef %c) {
  %m = fmul nnan contract float %a, %b
  %r = fadd nnan contract float %m, %c
  ret float %r
}
define float @tgt_proved_flags_kept(float noundef %a, float noundef %b, float noundef %c) {
  %m = fmul nnan contract float %a, %b
  %r = fadd nnan contract float %c, %m
  ret float %r
}

define float @src_undecided_less_accuracy(float noundef %a) {
  %r = fadd nnan float %a, %a
  ret float %r
}
define float @tgt_undecided_less_accuracy(float noundef %a) {
  %r = fadd nnan float %a, %a, !fpmath !7
  ret float %r
}

define i32 @src_undecided_larger_than_declared() {
  %p = getelementptr i8, ptr @larger, i64 8
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_undecided_larger_than_declared() {
  ret i32 0
}
