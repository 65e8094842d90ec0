; EXPECT: ub undefined-address
define i32 @main() {
  %slot = alloca ptr
  %pointer = load ptr, ptr %slot
  store i8 0, ptr %pointer ; <- here
  ; twin: store i8 0, ptr %slot
  ret i32 0
}
