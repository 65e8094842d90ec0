; RUN: run %s
; EXPECT: exit 42
; WHY: Outside Valgrind a client request only turns rdi round twice, so its answer is the default that rdx held.
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
  %block = alloca [6 x i64]
  %answer = call i64 asm sideeffect "rolq $$3,  %rdi ; rolq $$13, %rdi\0A\09rolq $$61, %rdi ; rolq $$51, %rdi\0A\09xchgq %rbx,%rbx", "={dx},{ax},0,~{cc},~{memory}"(ptr %block, i64 42)
  %status = trunc i64 %answer to i32
  ret i32 %status
}
