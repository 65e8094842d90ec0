; Objects, provenance and the promises about pointers.

@counter = global i8 0
@table = constant [4 x i8] c"\00\01\04\09"

declare ptr @malloc(i64)
declare void @free(ptr)

define i8 @src_replayed_may_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_replayed_may_alias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_proved_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_proved_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

define i8 @src_replayed_new_noalias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 0
}
define i8 @tgt_replayed_new_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 0
}

define void @src_replayed_lost_store(ptr %p, ptr %q) {
  store i8 7, ptr %p
  ret void
}
define void @tgt_replayed_lost_store(ptr %p, ptr %q) {
  ret void
}

define void @src_proved_dead_store(ptr %p, ptr %q) {
  store i8 7, ptr %p
  store i16 1, ptr %p, align 1
  ret void
}
define void @tgt_proved_dead_store(ptr noundef %p, ptr %q) {
  store i8 1, ptr %p
  %n = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %n
  ret void
}

define i8 @src_replayed_global_changes() {
  %r = load i8, ptr @counter
  ret i8 %r
}
define i8 @tgt_replayed_global_changes() {
  ret i8 0
}

define i8 @src_proved_table(i8 noundef %i) {
  %p = getelementptr [4 x i8], ptr @table, i64 0, i8 %i
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_proved_table(i8 noundef %i) {
  %r = mul i8 %i, %i
  ret i8 %r
}

define i8 @src_replayed_wider_load(ptr %p, ptr %q) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_replayed_wider_load(ptr %p, ptr %q) {
  %w = load <2 x i8>, ptr %p, align 1
  %r = extractelement <2 x i8> %w, i32 0
  ret i8 %r
}

define i8 @src_replayed_new_alignment(ptr %p, ptr %q) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_replayed_new_alignment(ptr %p, ptr %q) {
  %r = load i8, ptr %p, align 2
  ret i8 %r
}

define ptr @src_proved_slot(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  %r = load ptr, ptr %s
  ret ptr %r
}
define ptr @tgt_proved_slot(ptr %p) {
  ret ptr %p
}

define ptr @src_refuted_other_provenance(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_refuted_other_provenance(ptr %p, ptr %q) {
  ret ptr %q
}

define i1 @src_proved_locals_differ() {
  %a = alloca i8
  %b = alloca i8
  %c = icmp eq ptr %a, %b
  ret i1 %c
}
define i1 @tgt_proved_locals_differ() {
  ret i1 false
}

define i1 @src_refuted_order_of_locals() {
  ret i1 true
}
define i1 @tgt_refuted_order_of_locals() {
  %a = alloca i8
  %b = alloca i8
  %c = icmp ult ptr %a, %b
  ret i1 %c
}

define void @src_replayed_move_as_copy(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}
define void @tgt_replayed_move_as_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)
  ret void
}

define i8 @src_proved_fill(ptr %p, i64 noundef %n) {
  %m = add nuw i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 9, i64 %m, i1 false)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_proved_fill(ptr %p, i64 noundef %n) {
  %m = add nuw i64 %n, 1
  call void @llvm.memset.p0.i64(ptr %p, i8 9, i64 %m, i1 false)
  ret i8 9
}

define i8 @src_proved_heap_slot(i8 %x) {
  %p = call ptr @malloc(i64 1)
  store i8 %x, ptr %p
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @tgt_proved_heap_slot(i8 %x) {
  ret i8 %x
}

define i8 @src_refuted_load_after_free(ptr %p, ptr %q) {
  %r = load i8, ptr %p
  call void @free(ptr %q)
  ret i8 %r
}
define i8 @tgt_refuted_load_after_free(ptr %p, ptr %q) {
  call void @free(ptr %q)
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @src_undecided_integer_pointer(i64 %a) {
  %p = inttoptr i64 %a to ptr
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_undecided_integer_pointer(i64 %a) {
  ret i8 0
}

define void @src_replayed_new_readonly(ptr %p, ptr %q) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_replayed_new_readonly(ptr readonly %p, ptr %q) {
  store i8 1, ptr %p
  ret void
}

define void @src_refuted_lost_volatile() {
  store volatile i8 1, ptr @counter
  store volatile i8 1, ptr @counter
  ret void
}
define void @tgt_refuted_lost_volatile() {
  store volatile i8 1, ptr @counter
  ret void
}

; Without `align`, an alloca and a defined global have their type's preferred alignment, which is 8 here.
define i32 @src_replayed_unstated_alloca_alignment() {
  %pair = alloca { i32, i32 }
  store i64 1, ptr %pair, align 8
  ret i32 1
}
define i32 @tgt_replayed_unstated_alloca_alignment() {
  ret i32 2
}

define void @src_replayed_lowered_alloca_alignment() {
  %pair = alloca { i32, i32 }
  store i64 1, ptr %pair, align 8
  ret void
}
define void @tgt_replayed_lowered_alloca_alignment() {
  %pair = alloca { i32, i32 }, align 4
  store i64 1, ptr %pair, align 8
  ret void
}

@pair = global { i32, i32 } zeroinitializer

define void @src_proved_unstated_global_alignment() {
  store i64 1, ptr @pair, align 4
  ret void
}
define void @tgt_proved_unstated_global_alignment() {
  store i64 1, ptr @pair, align 8
  ret void
}
