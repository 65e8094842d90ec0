; RUN: run %s
; EXPECT: exit 0
; STDOUT: ok
; WHY: This is how rustc spells a system call: pointers for all arguments, and the clobbered registers as outputs.
; The second call fails with -EBADF, and leaves rdi as it was (System V x86-64 psABI, A.2.1).
target triple = "x86_64-unknown-linux-gnu"

@text = constant [3 x i8] c"ok\0A"

define i32 @main() {
  call { ptr, i32, i32 } asm sideeffect inteldialect "syscall", "={ax},={cx},={r11},{ax},{di},{si},{dx},~{memory}"(ptr inttoptr (i64 1 to ptr), ptr inttoptr (i64 1 to ptr), ptr @text, ptr inttoptr (i64 3 to ptr))
  %closed = call { i32, i64 } asm sideeffect "syscall", "={eax},={rdi},0,1,~{rcx},~{r11}"(i32 3, i64 9)
  %error = extractvalue { i32, i64 } %closed, 0
  %kept = extractvalue { i32, i64 } %closed, 1
  %descriptor = trunc i64 %kept to i32
  %status = add i32 %error, %descriptor
  ret i32 %status
}
