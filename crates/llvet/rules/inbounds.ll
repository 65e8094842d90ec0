; EXPECT: ub inbounds
define i32 @main() {
  %array = alloca [4 x i8]
  %far = getelementptr inbounds i8, ptr %array, i64 5
  ; twin: %far = getelementptr i8, ptr %array, i64 5
  %back = getelementptr i8, ptr %far, i64 -5
  store i8 0, ptr %back ; <- here
  ret i32 0
}
