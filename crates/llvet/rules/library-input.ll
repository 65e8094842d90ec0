; EXPECT: ub library-input
declare i64 @strlen(ptr)

define i32 @main() {
  %text = alloca [4 x i8]
  store i8 97, ptr %text
  ; twin: store [2 x i8] c"a\00", ptr %text
  %length = call i64 @strlen(ptr %text) ; <- here
  ret i32 0
}
