; EXPECT: ub assume
define i32 @main() {
  %small = icmp ult i32 12, 10
  ; twin: %small = icmp ult i32 9, 10
  call void @llvm.assume(i1 %small) ; <- here
  ret i32 0
}
