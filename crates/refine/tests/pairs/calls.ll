; Calls of known and unknown functions.

@shared = global i8 0

declare void @effect(i8)
declare void @take(ptr)
declare void @peek(ptr readonly captures(none))
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @reader() memory(read) nounwind willreturn
declare i32 @puts(ptr)
declare i32 @putchar(i32)

define i8 @twice(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}

define i8 @src_proved_inline(i8 %x) {
  %r = call i8 @twice(i8 %x)
  ret i8 %r
}
define i8 @tgt_proved_inline(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @src_refuted_lost_call(i8 %x) {
  call void @effect(i8 %x)
  ret i8 0
}
define i8 @tgt_refuted_lost_call(i8 %x) {
  ret i8 0
}

define i8 @src_refuted_order(i8 %x) {
  call void @effect(i8 1)
  call void @effect(i8 2)
  ret i8 0
}
define i8 @tgt_refuted_order(i8 %x) {
  call void @effect(i8 2)
  call void @effect(i8 1)
  ret i8 0
}

define i8 @src_refuted_division_before_call(i8 %x) {
  call void @effect(i8 0)
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt_refuted_division_before_call(i8 %x) {
  %r = udiv i8 1, %x
  call void @effect(i8 0)
  ret i8 %r
}

define void @src_proved_merge_arms(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @effect(i8 1)
  ret void
b:
  call void @effect(i8 2)
  ret void
}
define void @tgt_proved_merge_arms(i1 %c) {
  %v = select i1 %c, i8 1, i8 2
  call void @effect(i8 %v)
  ret void
}

define i8 @src_proved_common_pure(i8 %x) {
  %a = call i8 @pure(i8 %x)
  call void @effect(i8 0)
  %b = call i8 @pure(i8 %x)
  ret i8 %b
}
define i8 @tgt_proved_common_pure(i8 %x) {
  %a = call i8 @pure(i8 %x)
  call void @effect(i8 0)
  ret i8 %a
}

define i8 @src_proved_dead_pure(i8 %x) {
  %a = call i8 @pure(i8 %x)
  ret i8 0
}
define i8 @tgt_proved_dead_pure(i8 %x) {
  ret i8 0
}

define i8 @src_refuted_new_pure(i8 %x) {
  ret i8 0
}
define i8 @tgt_refuted_new_pure(i8 %x) {
  %a = call i8 @pure(i8 %x)
  ret i8 0
}

define i8 @src_refuted_reader_past_store(i8 %x) {
  store i8 1, ptr @shared
  %r = call i8 @reader()
  ret i8 %r
}
define i8 @tgt_refuted_reader_past_store(i8 %x) {
  %r = call i8 @reader()
  store i8 1, ptr @shared
  ret i8 %r
}

define i8 @src_refuted_store_past_call(i8 %x) {
  store i8 1, ptr @shared
  call void @effect(i8 0)
  store i8 2, ptr @shared
  ret i8 0
}
define i8 @tgt_refuted_store_past_call(i8 %x) {
  call void @effect(i8 0)
  store i8 2, ptr @shared
  ret i8 0
}

define i8 @src_proved_private_local(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @effect(i8 0)
  %r = load i8, ptr %s
  ret i8 %r
}
define i8 @tgt_proved_private_local(i8 %x) {
  call void @effect(i8 0)
  ret i8 1
}

define i8 @src_proved_only_read(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @peek(ptr %s)
  call void @effect(i8 0)
  %r = load i8, ptr %s
  ret i8 %r
}
define i8 @tgt_proved_only_read(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @peek(ptr %s)
  call void @effect(i8 0)
  ret i8 1
}

define i8 @src_refuted_escaped_local(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @take(ptr %s)
  store i8 1, ptr %s
  call void @effect(i8 0)
  %r = load i8, ptr %s
  ret i8 %r
}
define i8 @tgt_refuted_escaped_local(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @take(ptr %s)
  store i8 1, ptr %s
  call void @effect(i8 0)
  ret i8 1
}

define i8 @src_refuted_local_contents(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @peek(ptr %s)
  ret i8 0
}
define i8 @tgt_refuted_local_contents(i8 %x) {
  %s = alloca i8
  call void @peek(ptr %s)
  ret i8 0
}

define i8 @src_refuted_new_tail(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  call void @peek(ptr %s)
  ret i8 0
}
define i8 @tgt_refuted_new_tail(i8 %x) {
  %s = alloca i8
  store i8 1, ptr %s
  tail call void @peek(ptr %s)
  ret i8 0
}

define i8 @src_refuted_new_willreturn(i8 %x) {
  call void @effect(i8 0)
  ret i8 0
}
define i8 @tgt_refuted_new_willreturn(i8 %x) willreturn {
  call void @effect(i8 0)
  ret i8 0
}

define i8 @src_proved_dropped_promise(i8 %x) {
  call void @effect(i8 0) memory(inaccessiblemem: write)
  %a = load i8, ptr @shared
  ret i8 %a
}
define i8 @tgt_proved_dropped_promise(i8 %x) {
  %a = load i8, ptr @shared
  call void @effect(i8 0)
  ret i8 %a
}

define void @src_undecided_library() {
  %s = alloca i8
  store i8 0, ptr %s
  call i32 @puts(ptr %s)
  ret void
}
define void @tgt_undecided_library() {
  call i32 @putchar(i32 10)
  ret void
}

define i8 @long(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %out
out:
  ret i8 %i
}

define i8 @src_proved_shared_callee(i8 %x) {
  %a = call i8 @long(i8 %x)
  %r = mul i8 %a, 2
  ret i8 %r
}
define i8 @tgt_proved_shared_callee(i8 %x) {
  %a = call i8 @long(i8 %x)
  %r = shl i8 %a, 1
  ret i8 %r
}

define void @src_undecided_x86_fence() {
  call void @llvm.x86.sse2.mfence()
  ret void
}
define void @tgt_undecided_x86_fence() {
  ret void
}
