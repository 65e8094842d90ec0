; RUN: run %s
; EXPECT: exit 0
; WHY: The loader does not run a section whose name only starts as `.init_array` does.
@hook = global ptr @abort, section ".init_array_of_mine"
declare void @abort()
define i32 @main() {
  ret i32 0
}
