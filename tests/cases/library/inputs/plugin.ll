@level = global i32 5

define i32 @triple(i32 %x) {
  %product = mul i32 %x, 3
  ret i32 %product
}

define hidden void @secret() {
  ret void
}
