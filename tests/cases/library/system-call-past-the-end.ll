; RUN: run %s
; EXPECT: ub out-of-bounds
; WHY: What a system call reads is checked, even through an address that is passed as an integer.
target triple = "x86_64-unknown-linux-gnu"

@text = constant [3 x i8] c"ok\0A"

define i32 @main() {
  call i64 asm sideeffect "syscall", "={rax},{rax},{rdi},{rsi},{rdx},~{rcx},~{r11},~{memory}"(i64 1, i64 1, i64 ptrtoint (ptr @text to i64), i64 4) ; <- here
  ret i32 0
}
