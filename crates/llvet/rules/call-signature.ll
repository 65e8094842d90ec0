; EXPECT: ub call-signature
define void @take(i64 %value) {
  ret void
}

define i32 @main() {
  call void @take(i32 1) ; <- here
  ; twin: call void @take(i64 1)
  ret i32 0
}
