; EXPECT: ub argument-order
; WHY: An argument allocation may be used by a call at most once.
define void @take(ptr inalloca(i32) %arguments) {
  ret void
}

define i32 @main() {
  %arguments = alloca inalloca i32
  call void @take(ptr inalloca(i32) %arguments)
  call void @take(ptr inalloca(i32) %arguments) ; <- here
  ret i32 0
}
