; RUN: run %s
; EXPECT: ub out-of-bounds
; STDERR: 12-byte section table
; WHY: `__stop_table` is just past the section.
@a = global i32 1, section "table"
@b = constant i32 2, section "table"
@c = global i32 4, section "table"
@__start_table = external hidden global i32
@__stop_table = external hidden global i32
define i32 @main() {
  %x = load i32, ptr @__stop_table ; <- here
  ret i32 %x
}
