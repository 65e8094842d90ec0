; EXPECT: ub argument-order
define void @take(ptr inalloca(i32) %arguments) {
  ret void
}

define i32 @main() {
  %arguments = alloca inalloca i32
  %later = alloca i32
  ; twin:
  call void @take(ptr inalloca(i32) %arguments) ; <- here
  ret i32 0
}
