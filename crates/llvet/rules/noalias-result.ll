; EXPECT: ub noalias-result
@buffer = global i32 0

define noalias ptr @allocate() {
; twin: define ptr @allocate() {
  ret ptr @buffer
}

define i32 @main() {
  %block = call ptr @allocate()
  store i32 0, ptr %block
  %value = load i32, ptr @buffer ; <- here
  ret i32 %value
}
