; EXPECT: ub abi
; FLAGS: --check abi
define void @take(i8 signext %byte) {
  ret void
}

define i32 @main() {
  call void @take(i8 zeroext -1) ; <- here
  ; twin: call void @take(i8 signext -1)
  ret i32 0
}
