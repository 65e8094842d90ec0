; EXPECT: ub noreturn
define void @stop() noreturn {
; twin: define void @stop() {
  ret void ; <- here
}

define i32 @main() {
  call void @stop()
  ret i32 0
}
