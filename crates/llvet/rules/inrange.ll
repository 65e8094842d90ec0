; EXPECT: ub inrange
@table = constant [4 x i32] zeroinitializer

define i32 @main() {
  %entry = getelementptr i32, ptr getelementptr inrange(-4, 4) (i8, ptr @table, i64 4), i64 1
  ; twin: %entry = getelementptr i32, ptr getelementptr inrange(-4, 8) (i8, ptr @table, i64 4), i64 1
  %value = load i32, ptr %entry ; <- here
  ret i32 %value
}
