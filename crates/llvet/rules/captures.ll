; EXPECT: ub captures
@kept = global ptr null

define void @keep(ptr captures(none) %pointer) {
; twin: define void @keep(ptr %pointer) {
  store ptr %pointer, ptr @kept
  ret void
}

define i32 @main() {
  %object = alloca i32
  call void @keep(ptr %object)
  %copy = load ptr, ptr @kept
  store i32 1, ptr %copy ; <- here
  ret i32 0
}
