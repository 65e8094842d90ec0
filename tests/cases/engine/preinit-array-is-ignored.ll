; RUN: run %s
; EXPECT: exit 0
; WHY: the functions in `.preinit_array` run before `main` (System V ABI, Initialization and Termination Functions), and natively this exits with 0.
@status = global i32 1
@hook = global ptr @early, section ".preinit_array"

define void @early() {
  store i32 0, ptr @status
  ret void
}

define i32 @main() {
  %status = load volatile i32, ptr @status
  ret i32 %status
}
