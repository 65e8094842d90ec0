; The source hides the address, as it promises.
define i64 @src_undecided_new_address_shown(ptr noundef captures(none) %p) {
  ret i64 undef
}

define i64 @tgt_undecided_new_address_shown(ptr noundef captures(none) %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}
