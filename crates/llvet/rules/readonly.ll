; EXPECT: ub readonly
define void @clear(ptr readonly %pointer) {
; twin: define void @clear(ptr writeonly %pointer) {
  store i32 0, ptr %pointer ; <- here
  ret void
}

define i32 @main() {
  %object = alloca i32
  call void @clear(ptr %object)
  ret i32 0
}
