; EXPECT: ub noalias-result
; WHY: The allocator moves on by two bytes, and each block is used as four.
@pool = global [16 x i32] zeroinitializer
@used = global i64 0

define noalias ptr @take() {
  %used = load i64, ptr @used
  %more = add i64 %used, 2
  store i64 %more, ptr @used
  %block = getelementptr i8, ptr @pool, i64 %used
  ret ptr %block
}

define i32 @main() {
  %a = call ptr @take()
  %b = call ptr @take()
  store i32 1, ptr %a
  %v = load i32, ptr %b, align 2 ; <- here
  ret i32 %v
}
