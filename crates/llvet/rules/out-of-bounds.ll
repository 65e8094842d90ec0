; EXPECT: ub out-of-bounds
define i32 @main() {
  %array = alloca [4 x i32]
  %element = getelementptr i32, ptr %array, i64 4
  ; twin: %element = getelementptr i32, ptr %array, i64 3
  store i32 1, ptr %element ; <- here
  ret i32 0
}
