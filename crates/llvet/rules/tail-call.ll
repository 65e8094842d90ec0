; EXPECT: ub tail-call
define void @clear(ptr %pointer) {
  store i32 0, ptr %pointer ; <- here
  ret void
}

define i32 @main() {
  %local = alloca i32
  tail call void @clear(ptr %local)
  ; twin: call void @clear(ptr %local)
  ret i32 0
}
