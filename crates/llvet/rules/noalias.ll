; EXPECT: ub noalias
define void @set_both(ptr noalias %first, ptr %second) {
  store i32 1, ptr %first
  store i32 2, ptr %second ; <- here
  ret void
}

define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  call void @set_both(ptr %a, ptr %a)
  ; twin: call void @set_both(ptr %a, ptr %b)
  ret i32 0
}
