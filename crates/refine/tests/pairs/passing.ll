; When two calls are the same call.

declare void @print(...)
declare void @extended(i8 signext)
declare i8 @pure(i8) memory(none) nounwind willreturn
declare void @fill(ptr) memory(argmem: write) nounwind willreturn
declare void @scribble() memory(write)
declare noalias ptr @acquire(i64) nounwind allocsize(0) allockind("alloc,uninitialized") "alloc-family"="pool"
declare void @release(ptr allocptr) nounwind allockind("free") "alloc-family"="pool"

define i32 @src_undecided_extension(ptr %f, i8 %x) {
  %r = call i32 %f(i8 signext %x)
  ret i32 %r
}
define i32 @tgt_undecided_extension(ptr %f, i8 %x) {
  %r = call i32 %f(i8 zeroext %x)
  ret i32 %r
}

define void @src_proved_extension_as_declared(i8 %x) {
  call void @extended(i8 signext %x)
  ret void
}
define void @tgt_proved_extension_as_declared(i8 %x) {
  call void @extended(i8 %x)
  ret void
}

define void @src_undecided_convention(ptr %f) {
  call void %f()
  ret void
}
define void @tgt_undecided_convention(ptr %f) {
  call fastcc void %f()
  ret void
}

define void @src_undecided_float_as_integer(double %x) {
  call void (...) @print(double %x)
  ret void
}
define void @tgt_undecided_float_as_integer(double %x) {
  %i = bitcast double %x to i64
  call void (...) @print(i64 %i)
  ret void
}

define void @src_undecided_vector_as_scalars(i32 %x) {
  call void (...) @print(i32 1, i32 1)
  ret void
}
define void @tgt_undecided_vector_as_scalars(i32 %x) {
  call void (...) @print(<2 x i32> splat (i32 1))
  ret void
}

define signext i8 @src_undecided_own_result(i8 %x) {
  ret i8 %x
}
define zeroext i8 @tgt_undecided_own_result(i8 %x) {
  ret i8 %x
}

define i8 @src_undecided_repeated_call(i8 noundef %x) {
  %a = call noundef i8 @pure(i8 %x)
  ret i8 0
}
define i8 @tgt_undecided_repeated_call(i8 noundef %x) {
  %a = call noundef i8 @pure(i8 %x)
  %b = call noundef i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @src_undecided_other_of_two_calls(i8 noundef %x) {
  %a = call noundef i8 @pure(i8 %x)
  %b = call noundef i8 @pure(i8 %x)
  ret i8 0
}
define i8 @tgt_undecided_other_of_two_calls(i8 noundef %x) {
  %a = call noundef i8 @pure(i8 %x)
  %b = call noundef i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @src_proved_both_calls_kept(i8 noundef %x, i8 noundef %y) {
  %a = call noundef i8 @pure(i8 %x)
  %b = call noundef i8 @pure(i8 %y)
  %c = call noundef i8 @pure(i8 %x)
  %s = add i8 %a, %b
  %r = xor i8 %s, %c
  ret i8 %r
}
define i8 @tgt_proved_both_calls_kept(i8 noundef %x, i8 noundef %y) {
  %b = call noundef i8 @pure(i8 %y)
  %a = call noundef i8 @pure(i8 %x)
  %c = call noundef i8 @pure(i8 %x)
  %s = add i8 %b, %a
  %r = xor i8 %s, %c
  ret i8 %r
}

define void @src_refuted_lost_write(ptr noundef %p) {
  call void @fill(ptr %p)
  ret void
}
define void @tgt_refuted_lost_write(ptr noundef %p) {
  ret void
}

define void @src_undecided_write_made_once() {
  call void @scribble()
  call void @scribble()
  ret void
}
define void @tgt_undecided_write_made_once() {
  call void @scribble()
  ret void
}

define void @src_proved_elided_allocation() {
  %p = call ptr @acquire(i64 4)
  call void @release(ptr %p)
  ret void
}
define void @tgt_proved_elided_allocation() {
  ret void
}

define void @src_proved_bundle_kept(i8 %x) {
  %y = mul i8 %x, 2
  call void @scribble() [ "deopt"(i8 %y) ]
  ret void
}
define void @tgt_proved_bundle_kept(i8 %x) {
  %y = shl i8 %x, 1
  call void @scribble() [ "deopt"(i8 %y) ]
  ret void
}

define void @src_undecided_bundle_changed(i8 %x) {
  call void @scribble() [ "deopt"(i8 %x) ]
  ret void
}
define void @tgt_undecided_bundle_changed(i8 %x) {
  call void @scribble() [ "deopt"(i8 0) ]
  ret void
}
