; EXPECT: ub dereferenceable
define void @take(ptr dereferenceable(8) %pointer) {
  ret void
}

define i32 @main() {
  %object = alloca i32
  ; twin: %object = alloca i64
  call void @take(ptr %object) ; <- here
  ret i32 0
}
