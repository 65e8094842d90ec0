; RUN: run %s
; EXPECT: exit 247
; STDOUT: ok
; WHY: AArch64 has the number in x8: 64 is write, 57 is close, which gives -EBADF, and 94 is exit_group.
target triple = "aarch64-unknown-linux-gnu"

@text = constant [3 x i8] c"ok\0A"

define i32 @main() {
  call i64 asm sideeffect "svc #0", "={x0},{x8},0,{x1},{x2},~{memory}"(i64 64, i64 1, ptr @text, i64 3)
  %error = call i64 asm sideeffect "svc 0", "={x0},{w8},{w0},~{memory}"(i32 57, i32 9)
  %status = and i64 %error, 255
  call void asm sideeffect "svc 0\0Abrk #0x1", "{x8},{x0}"(i64 94, i64 %status)
  unreachable
}
