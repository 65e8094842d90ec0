; The ways in which the outside gets hold of a local, and what stored pointers and integers may reach.

@slot = global i64 0
@first = global i8 0
@second = global i8 0

declare void @effect()
declare void @take(ptr, i64)
declare void @peek(ptr) memory(argmem: readwrite) nounwind willreturn
declare i64 @number_of(ptr) memory(none) nounwind willreturn
declare ptr @same(ptr) memory(none) nounwind willreturn

define i8 @read(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @forward(ptr %p) {
  %v = tail call i8 @read(ptr %p)
  ret i8 %v
}

define void @forward_outside(ptr %p) {
  tail call void @peek(ptr %p)
  ret void
}

define i32 @src_undecided_as_integer() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %word = load i64, ptr %box
  store i64 %word, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_undecided_as_integer() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %word = load i64, ptr %box
  store i64 %word, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  ret i32 1
}

define i32 @src_undecided_as_bytes() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %bytes = load <8 x i8>, ptr %box
  store <8 x i8> %bytes, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_undecided_as_bytes() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %bytes = load <8 x i8>, ptr %box
  store <8 x i8> %bytes, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  ret i32 1
}

define i32 @src_undecided_as_double() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %word = load double, ptr %box
  store double %word, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_undecided_as_double() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %word = load double, ptr %box
  store double %word, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  ret i32 1
}

define i32 @src_refuted_in_pure_result() {
  %x = alloca i32
  %word = call i64 @number_of(ptr %x)
  store i64 %word, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_refuted_in_pure_result() {
  %x = alloca i32
  %word = call i64 @number_of(ptr %x)
  store i64 %word, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  ret i32 1
}

define i32 @src_refuted_in_pure_pointer() {
  %x = alloca i32
  %copy = call ptr @same(ptr %x)
  store ptr %copy, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_refuted_in_pure_pointer() {
  %x = alloca i32
  %copy = call ptr @same(ptr %x)
  store ptr %copy, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  ret i32 1
}

define i32 @src_undecided_inside_another() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  store i32 1, ptr %x
  call void @take(ptr %box, i64 0)
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_undecided_inside_another() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  store i32 1, ptr %x
  call void @take(ptr %box, i64 0)
  ret i32 1
}

define void @src_undecided_read_inside_another() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  store i32 1, ptr %x
  call void @take(ptr %box, i64 0)
  ret void
}
define void @tgt_undecided_read_inside_another() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  store i32 2, ptr %x
  call void @take(ptr %box, i64 0)
  ret void
}

define i32 @src_undecided_overwritten_in_time() {
  %x = alloca i32
  store ptr %x, ptr @slot
  store ptr null, ptr @slot
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_undecided_overwritten_in_time() {
  store ptr null, ptr @slot
  call void @effect()
  ret i32 1
}

define i64 @src_undecided_exposure_lost(ptr %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}
define i64 @tgt_undecided_exposure_lost(ptr %p) {
  %i = ptrtoaddr ptr %p to i64
  ret i64 %i
}

define i32 @src_proved_in_private_box() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %copy = load ptr, ptr %box
  store i32 1, ptr %x
  call void @effect()
  %v = load i32, ptr %x
  ret i32 %v
}
define i32 @tgt_proved_in_private_box() {
  %x = alloca i32
  %box = alloca ptr
  store ptr %x, ptr %box
  %copy = load ptr, ptr %box
  store i32 1, ptr %x
  call void @effect()
  ret i32 1
}

define void @src_undecided_other_address() {
  %a = alloca i8
  %b = alloca i8
  %i = ptrtoint ptr %a to i64
  %j = ptrtoint ptr %b to i64
  call void @take(ptr %a, i64 %i)
  ret void
}
define void @tgt_undecided_other_address() {
  %a = alloca i8
  %b = alloca i8
  %i = ptrtoint ptr %a to i64
  %j = ptrtoint ptr %b to i64
  call void @take(ptr %a, i64 %j)
  ret void
}

define void @src_undecided_pointer_stored_as_integer(ptr noundef %p) {
  store ptr %p, ptr @slot
  ret void
}
define void @tgt_undecided_pointer_stored_as_integer(ptr noundef %p) {
  %i = ptrtoaddr ptr %p to i64
  store i64 %i, ptr @slot
  ret void
}

define void @src_undecided_integer_stored_as_pointer(ptr noundef %p) {
  %i = ptrtoint ptr %p to i64
  store i64 %i, ptr @slot
  ret void
}
define void @tgt_undecided_integer_stored_as_pointer(ptr noundef %p) {
  store ptr %p, ptr @slot
  ret void
}

define void @src_proved_null_stored_as_zero() {
  store ptr null, ptr @slot
  ret void
}
define void @tgt_proved_null_stored_as_zero() {
  store i64 0, ptr @slot
  ret void
}

define i8 @src_replayed_tail_call_of_callee(ptr %unused) {
  %x = alloca i8
  store i8 1, ptr %x
  %v = call i8 @forward(ptr %x)
  ret i8 %v
}
define i8 @tgt_replayed_tail_call_of_callee(ptr %unused) {
  ret i8 2
}

define i8 @src_refuted_outside_tail_call_of_callee() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @forward_outside(ptr %x)
  %v = load i8, ptr %x
  ret i8 %v
}
define i8 @tgt_refuted_outside_tail_call_of_callee() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @forward_outside(ptr %x)
  ret i8 1
}

define void @src_undecided_returned_for_reading() {
  %p = call ptr @same(ptr @first)
  store i8 1, ptr %p
  ret void
}
define void @tgt_undecided_returned_for_reading() {
  %p = call ptr @same(ptr captures(address, read_provenance) @first)
  store i8 1, ptr %p
  ret void
}

define i8 @src_proved_through_integer(i8 noundef %v) {
  ret i8 %v
}
define i8 @tgt_proved_through_integer(i8 noundef %v) {
  %x = alloca [4 x i8]
  %i = ptrtoint ptr %x to i64
  %j = add i64 %i, 3
  %p = inttoptr i64 %j to ptr
  store i8 %v, ptr %p
  %last = getelementptr i8, ptr %x, i64 3
  %r = load i8, ptr %last
  ret i8 %r
}

define i8 @src_undecided_past_the_end_through_integer(i8 noundef %v) {
  ret i8 %v
}
define i8 @tgt_undecided_past_the_end_through_integer(i8 noundef %v) {
  %x = alloca [4 x i8]
  %i = ptrtoint ptr %x to i64
  %j = add i64 %i, 4
  %p = inttoptr i64 %j to ptr
  store i8 %v, ptr %p
  ret i8 %v
}
