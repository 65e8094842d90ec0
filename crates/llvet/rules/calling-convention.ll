; EXPECT: ub calling-convention
define fastcc void @quick() {
  ret void
}

define i32 @main() {
  call void @quick() ; <- here
  ; twin: call fastcc void @quick()
  ret i32 0
}
