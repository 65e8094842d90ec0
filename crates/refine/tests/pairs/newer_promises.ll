; The promises of LLVM 23 and 24 are obligations too.

declare void @take(ptr)
declare ptr @make()

!0 = distinct !{!0, i1 true}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}

define void @src_undecided_nofreeobj(ptr nofree %p) {
  call void @take(ptr %p)
  ret void
}
define void @tgt_undecided_nofreeobj(ptr nofreeobj %p) {
  call void @take(ptr %p)
  ret void
}

define void @src_undecided_nofreeobj_argument(ptr %p) {
  call void @take(ptr nofree %p)
  ret void
}
define void @tgt_undecided_nofreeobj_argument(ptr %p) {
  call void @take(ptr nofreeobj %p)
  ret void
}

define ptr @src_undecided_nofreeobj_result() {
  %p = call ptr @make()
  ret ptr %p
}
define nofreeobj ptr @tgt_undecided_nofreeobj_result() {
  %p = call ptr @make()
  ret ptr %p
}

define ptr @src_undecided_nofreeobj_call() {
  %p = call ptr @make()
  ret ptr %p
}
define ptr @tgt_undecided_nofreeobj_call() {
  %p = call nofreeobj ptr @make()
  ret ptr %p
}

define float @src_replayed_nofpclass(ptr %p) {
  %v = load float, ptr %p
  ret float %v
}
define float @tgt_replayed_nofpclass(ptr %p) {
  %v = load float, ptr %p, !nofpclass !{i32 3}
  ret float %v
}

define i8 @src_undecided_disjoint(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt_undecided_disjoint(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !{!1}
  %v = load i8, ptr %q, !alias.scope !{!2}
  ret i8 %v
}

define ptr addrspace(1) @src_undecided_nonnull_cast(ptr %p) {
  %q = addrspacecast ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %q
}
define ptr addrspace(1) @tgt_undecided_nonnull_cast(ptr %p) {
  %q = addrspacecast nonnull ptr %p to ptr addrspace(1)
  ret ptr addrspace(1) %q
}

define <2 x i32> @src_undecided_elementwise(ptr %p) {
  %v = load atomic <2 x i32>, ptr %p monotonic, align 8
  ret <2 x i32> %v
}
define <2 x i32> @tgt_undecided_elementwise(ptr %p) {
  %v = load atomic elementwise <2 x i32>, ptr %p monotonic, align 8
  ret <2 x i32> %v
}

define <2 x i32> @src_undecided_elementwise_unordered(ptr %p) {
  %v = load atomic <2 x i32>, ptr %p unordered, align 8
  ret <2 x i32> %v
}
define <2 x i32> @tgt_undecided_elementwise_unordered(ptr %p) {
  %v = load atomic elementwise <2 x i32>, ptr %p unordered, align 8
  ret <2 x i32> %v
}

define void @src_undecided_bytes_as_integer(ptr %p, ptr %q) {
  %v = load b16, ptr %p
  store b16 %v, ptr %q
  ret void
}
define void @tgt_undecided_bytes_as_integer(ptr %p, ptr %q) {
  %v = load b16, ptr %p
  %n = bitcast b16 %v to i16
  %w = bitcast i16 %n to b16
  store b16 %w, ptr %q
  ret void
}

define i8 @src_undecided_bit_offset(b32 %v) {
  %r = bitextract i8, b32 %v, i32 0
  ret i8 %r
}
define i8 @tgt_undecided_bit_offset(b32 %v) {
  %r = bitextract i8, b32 %v, i32 8
  ret i8 %r
}

define i8 @src_undecided_high_half(i8 %a) {
  %r = call i8 @llvm.smulh.i8(i8 %a, i8 %a)
  ret i8 %r
}
define i8 @tgt_undecided_high_half(i8 %a) {
  %r = call i8 @llvm.umulh.i8(i8 %a, i8 %a)
  ret i8 %r
}

define void @src_undecided_masked_division(<2 x i8> %a, <2 x i1> %m) {
  ret void
}
define void @tgt_undecided_masked_division(<2 x i8> %a, <2 x i1> %m) {
  %r = call <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8> %a, <2 x i8> %a, <2 x i1> %m)
  ret void
}

define void @src_undecided_speculative_load(ptr %p) {
  ret void
}
define void @tgt_undecided_speculative_load(ptr %p) {
  %r = call b64 (ptr, i1, ...) @llvm.speculative.load.b64.p0(ptr %p, i1 false, i64 4)
  ret void
}
