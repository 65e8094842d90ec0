; RUN: run %s
; EXPECT: unsupported
; STDERR: section .init
; WHY: Code in `.init` becomes part of the function `_init`.
define void @piece() section ".init" { ; <- here
  ret void
}
define i32 @main() {
  ret i32 0
}
