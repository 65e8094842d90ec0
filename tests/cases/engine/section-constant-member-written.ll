; RUN: run %s
; EXPECT: ub write-to-constant
; STDERR: @b is constant
; WHY: A constant is never modified, whatever shares its section (LangRef, Global Variables).
@a = global i32 1, section "table"
@b = constant i32 2, section "table"
@c = global i32 4, section "table"
@__start_table = external hidden global i32
@__stop_table = external hidden global i32
define i32 @main() {
  store i32 3, ptr @b ; <- here
  ret i32 0
}
