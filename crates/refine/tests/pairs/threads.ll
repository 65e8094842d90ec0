; What another thread could notice.

@shared = global i32 0
@flag = global i32 0

declare void @lock()

!0 = !{}

define void @src_undecided_store_on_every_path(i1 noundef %c) {
  %old = load i32, ptr @shared, !noundef !0
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr @shared
  br label %done
done:
  ret void
}
define void @tgt_undecided_store_on_every_path(i1 noundef %c) {
  %old = load i32, ptr @shared, !noundef !0
  %new = select i1 %c, i32 1, i32 %old
  store i32 %new, ptr @shared
  ret void
}

define void @src_proved_store_to_own_memory(i1 noundef %c, ptr noalias writable dereferenceable(4) align 4 %p) {
  %old = load i32, ptr %p, !noundef !0
  br i1 %c, label %then, label %done
then:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
define void @tgt_proved_store_to_own_memory(i1 noundef %c, ptr noalias writable dereferenceable(4) align 4 %p) {
  %old = load i32, ptr %p, !noundef !0
  %new = select i1 %c, i32 1, i32 %old
  store i32 %new, ptr %p
  ret void
}

define void @src_undecided_store_before_the_lock() {
  %old = load i32, ptr @shared, !noundef !0
  call void @lock()
  store i32 1, ptr @shared
  ret void
}
define void @tgt_undecided_store_before_the_lock() {
  %old = load i32, ptr @shared, !noundef !0
  store i32 %old, ptr @shared
  call void @lock()
  store i32 1, ptr @shared
  ret void
}

define void @src_proved_store_in_halves() {
  store i32 0, ptr @shared
  ret void
}
define void @tgt_proved_store_in_halves() {
  %high = getelementptr i8, ptr @shared, i64 2
  store i16 0, ptr %high
  store i16 0, ptr @shared
  ret void
}

define i32 @src_proved_atomics_kept(i32 %x) {
  %y = mul i32 %x, 2
  %old = atomicrmw add ptr @shared, i32 %y seq_cst
  fence acquire
  ret i32 %old
}
define i32 @tgt_proved_atomics_kept(i32 %x) {
  %y = shl i32 %x, 1
  %old = atomicrmw add ptr @shared, i32 %y seq_cst
  fence acquire
  ret i32 %old
}

define void @src_undecided_weaker_order() {
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt_undecided_weaker_order() {
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

define void @src_undecided_store_below_fence() {
  store i32 1, ptr @shared
  fence release
  ret void
}
define void @tgt_undecided_store_below_fence() {
  fence release
  store i32 1, ptr @shared
  ret void
}

define i32 @src_undecided_load_above_acquire() {
  %f = load atomic i32, ptr @flag acquire, align 4
  %v = load i32, ptr @shared
  ret i32 %v
}
define i32 @tgt_undecided_load_above_acquire() {
  %v = load i32, ptr @shared
  %f = load atomic i32, ptr @flag acquire, align 4
  ret i32 %v
}

define void @src_undecided_volatile_copy_lost(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)
  ret void
}
define void @tgt_undecided_volatile_copy_lost(ptr %p) {
  store i8 0, ptr %p
  ret void
}
