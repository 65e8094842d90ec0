; EXPECT: ub nonnull
define i1 @is_set(ptr nonnull %pointer) {
; twin: define i1 @is_set(ptr %pointer) {
  %set = icmp ne ptr %pointer, null
  ret i1 %set
}

define noundef i32 @main() {
  %set = call i1 @is_set(ptr null)
  %status = zext i1 %set to i32
  ret i32 %status ; <- here
}
