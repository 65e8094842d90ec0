; EXPECT: ub argument-order
; WHY: The verifier cannot see that the argument comes from a global.
define void @take(ptr inalloca(i32) %arguments) {
  ret void
}

@object = global i32 0
@pointer = global ptr @object

define i32 @main() {
  %arguments = load ptr, ptr @pointer
  call void @take(ptr inalloca(i32) %arguments) ; <- here
  ret i32 0
}
