; EXPECT: exit 9
; FLAGS: --strict
; WHY: Both ends of the range may be read, the pointer may leave it and come back, and other pointers are not bound.
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@middle = global ptr getelementptr inrange(-4, 4) (i8, ptr @table, i64 8)

define i32 @main() {
  %p = load ptr, ptr @middle
  %outside = getelementptr inbounds i8, ptr %p, i64 8
  %first = getelementptr inbounds i8, ptr %outside, i64 -12
  %a = load i32, ptr %first
  %b = load i32, ptr %p
  %c = load i32, ptr getelementptr (i8, ptr @table, i64 12)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}
