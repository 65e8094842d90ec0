; An access through an integer says nothing of other addresses.
define void @src_undecided_wild_address(i64 %x, ptr %u) {
  %p = inttoptr i64 %x to ptr
  store i8 0, ptr %p
  ret void
}

define void @tgt_undecided_wild_address(i64 %x, ptr %u) {
  %y = add i64 %x, 1
  %p = inttoptr i64 %y to ptr
  store i8 0, ptr %p
  ret void
}
