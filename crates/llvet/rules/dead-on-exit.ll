; EXPECT: ub dead-on-exit
define void @clear(ptr dead_on_return %pointer) {
; twin: define void @clear(ptr %pointer) {
  store i32 0, ptr %pointer
  ret void
}

define noundef i32 @main() {
  %object = alloca i32
  call void @clear(ptr %object)
  %value = load i32, ptr %object
  ret i32 %value ; <- here
}
