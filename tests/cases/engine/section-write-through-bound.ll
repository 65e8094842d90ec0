; RUN: run %s
; EXPECT: exit 9
; WHY: A bound and a member name the same bytes (GNU ld manual, Input Section Example).
@a = global i32 1, section "table"
@b = constant i32 2, section "table"
@c = global i32 4, section "table"
@__start_table = external hidden global i32
@__stop_table = external hidden global i32
define i32 @main() {
  store volatile i32 9, ptr @__start_table
  %a = load volatile i32, ptr @a
  ret i32 %a
}
