; RUN: run --strict %s
; EXPECT: exit 3
; WHY: `memory(none)` allows reads of constants, and a declaration may be `constant` although the definition is not (LangRef, Global Variables).
@a = constant i32 1, section "mixed"
@b = global i32 0, section "mixed"
@c = global i32 2, section "table"
@__start_table = external constant i32

define i32 @sum() memory(none) {
  %a = load i32, ptr @a
  %c = load i32, ptr @__start_table
  %sum = add i32 %a, %c
  ret i32 %sum
}

define i32 @main() {
  %sum = call i32 @sum()
  ret i32 %sum
}
