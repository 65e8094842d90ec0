; EXPECT: ub gep-wrap
define i32 @main() {
  %array = alloca [4 x i8]
  %end = getelementptr i8, ptr %array, i64 4
  %last = getelementptr nuw i8, ptr %end, i64 -1
  ; twin: %last = getelementptr nusw i8, ptr %end, i64 -1
  store i8 0, ptr %last ; <- here
  ret i32 0
}
