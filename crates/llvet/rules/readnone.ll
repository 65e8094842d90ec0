; EXPECT: ub readnone
@zero = global i32 0

define i32 @get(ptr readnone %pointer) {
; twin: define i32 @get(ptr readonly %pointer) {
  %value = load i32, ptr %pointer ; <- here
  ret i32 %value
}

define i32 @main() {
  %value = call i32 @get(ptr @zero)
  ret i32 %value
}
