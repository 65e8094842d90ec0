; RUN: run %s -- one two
; EXPECT: exit 3
; STDOUT: two
; WHY: A program with no `main` starts at `_start`, with argc and then argv on the stack (System V x86-64 psABI, 3.4.1).
target triple = "x86_64-unknown-linux-gnu"

@newline = constant i8 10

define void @_start() naked noreturn {
  call void asm sideeffect "xorl %ebp, %ebp\0A movq %rsp, %rdi\0A andq $$-16, %rsp\0A callq ${0:P}", "X"(ptr @begin)
  unreachable
}

define internal void @begin(ptr %stack) {
  %count = load i64, ptr %stack
  %slot = getelementptr ptr, ptr %stack, i64 %count
  %last = load ptr, ptr %slot
  call i64 asm sideeffect "syscall", "={rax},{rax},{rdi},{rsi},{rdx},~{rcx},~{r11},~{memory}"(i64 1, i64 1, ptr %last, i64 3)
  call i64 asm sideeffect "syscall", "={rax},{rax},{rdi},{rsi},{rdx},~{rcx},~{r11},~{memory}"(i64 1, i64 1, ptr @newline, i64 1)
  call void asm sideeffect "syscall", "{rax},{rdi}"(i64 60, i64 %count)
  unreachable
}
