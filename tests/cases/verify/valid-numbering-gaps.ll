; EXPECT: valid
; WHY: Numbers of unnamed values, blocks and globals may skip ahead.
@3 = global i32 0
@10 = global ptr @3
define i32 @20(i32 %2, i32 %5) {
7:
  %11 = add i32 %2, %5
  br label %40
40:
  %100 = add i32 %11, 1
  ret i32 %100
}
