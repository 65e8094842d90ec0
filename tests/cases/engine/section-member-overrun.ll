; RUN: run %s
; EXPECT: ub out-of-bounds
; STDERR: out of the bounds of @a
; WHY: A pointer that is based on one variable may not access its neighbour (LangRef, Pointer Aliasing Rules).
@a = global i32 1, section "table"
@b = constant i32 2, section "table"
@c = global i32 4, section "table"
@__start_table = external hidden global i32
@__stop_table = external hidden global i32
define i32 @main() {
  %p = getelementptr i32, ptr @a, i64 1
  %c = load i32, ptr %p ; <- here
  ret i32 %c
}
