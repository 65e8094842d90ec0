; RUN: run %s
; EXPECT: exit 4
; WHY: The members of a section are neighbours even if nothing names its bounds.
@a = global i32 1, section ".table"
@b = global i32 2, section ".table"
define i32 @main() {
  %a = ptrtoint ptr @a to i32
  %b = ptrtoint ptr @b to i32
  %distance = sub i32 %b, %a
  ret i32 %distance
}
