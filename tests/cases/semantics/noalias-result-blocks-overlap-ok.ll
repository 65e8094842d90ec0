; EXPECT: exit 6
; FLAGS: --strict
; WHY: The blocks of one pool are disjoint, a copy of a result is based on it, and bytes may be handed out again.
@pool = global [16 x i32] zeroinitializer
@used = global i64 0

define noalias ptr @take() {
  %used = load i64, ptr @used
  %more = add i64 %used, 4
  store i64 %more, ptr @used
  %block = getelementptr i8, ptr @pool, i64 %used
  ret ptr %block
}

define i32 @main() {
  %slot = alloca [1 x ptr]
  %a = call ptr @take()
  %b = call ptr @take()
  store i32 1, ptr %a
  store i32 2, ptr %b
  store ptr %a, ptr %slot
  %copy = load ptr, ptr %slot
  %x = load i32, ptr %copy
  %y = load i32, ptr %b
  store i64 0, ptr @used
  %c = call ptr @take()
  store i32 3, ptr %c
  %z = load i32, ptr %c
  %xy = add i32 %x, %y
  %sum = add i32 %xy, %z
  ret i32 %sum
}
