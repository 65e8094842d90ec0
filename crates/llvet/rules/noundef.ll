; EXPECT: ub noundef
define void @take(i32 noundef %value) {
; twin: define void @take(i32 %value) {
  ret void
}

define i32 @main() {
  %slot = alloca i32
  store i16 1, ptr %slot
  %half.set = load i32, ptr %slot
  call void @take(i32 %half.set) ; <- here
  ret i32 0
}
