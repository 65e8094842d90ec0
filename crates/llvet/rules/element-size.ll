; EXPECT: ub element-size
define i32 @main() {
  %words = alloca [2 x i32]
  %length = add i64 4, 2
  ; twin: %length = add i64 4, 4
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 4 %words, i8 0, i64 %length, i32 4) ; <- here
  ret i32 0
}
