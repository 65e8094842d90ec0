; Neither source has UB under `run`, so neither proves its target.
@g = global i8 0

define void @read(ptr readonly %p) {
  %v = load i8, ptr %p
  ret void
}

define i8 @src_undecided_readonly_and_writeonly() {
  call void @read(ptr writeonly @g)
  ret i8 0
}
define i8 @tgt_undecided_readonly_and_writeonly() {
  ret i8 1
}

define i8 @src_undecided_integer_under_argmem(ptr %p) memory(argmem: write) {
  %n = ptrtoint ptr @g to i64
  %q = inttoptr i64 %n to ptr
  store i8 1, ptr %q
  ret i8 0
}
define i8 @tgt_undecided_integer_under_argmem(ptr %p) memory(argmem: write) {
  ret i8 1
}
