; EXPECT: ub initializes
@zero = global i32 0

define i32 @swap(ptr initializes((0, 4)) %pointer) {
; twin: define i32 @swap(ptr %pointer) {
  %old = load i32, ptr %pointer
  store i32 1, ptr %pointer
  ret i32 %old
}

define noundef i32 @main() {
  %old = call i32 @swap(ptr @zero)
  ret i32 %old ; <- here
}
