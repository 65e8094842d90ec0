; EXPECT: ub signed-overflow
@kept = global i32 0

define i32 @main() "llvet-source"="c" {
  %sum = add nsw i32 2147483647, 1 ; <- here
  ; twin: %sum = add nsw i32 2147483646, 1
  store i32 %sum, ptr @kept
  ret i32 0
}
