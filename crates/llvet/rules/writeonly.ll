; EXPECT: ub writeonly
@zero = global i32 0

define i32 @get(ptr writeonly %pointer) {
; twin: define i32 @get(ptr %pointer) {
  %value = load i32, ptr %pointer
  ret i32 %value
}

define noundef i32 @main() {
  %value = call i32 @get(ptr @zero)
  ret i32 %value ; <- here
}
