; EXPECT: ub misaligned
define i32 @main() {
  %buffer = alloca [8 x i8], align 4
  %odd = getelementptr i8, ptr %buffer, i64 1
  store i32 1, ptr %odd, align 4 ; <- here
  ; twin: store i32 1, ptr %odd, align 1
  ret i32 0
}
