; EXPECT: ub inrange
; WHY: A wider range on a derived pointer does not lift the first one.
@table = constant [4 x i32] zeroinitializer

define i32 @main() {
  %v = load i32, ptr getelementptr inrange(0, 8) (i8, ptr getelementptr inrange(0, 4) (i8, ptr @table, i64 4), i64 4) ; <- here
  ret i32 %v
}
