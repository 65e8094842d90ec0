; EXPECT: ub memory-effects
@calls = global i32 0

define void @count() memory(argmem: readwrite) {
; twin: define void @count() memory(write) {
  store i32 1, ptr @calls ; <- here
  ret void
}

define i32 @main() {
  call void @count()
  ret i32 0
}
