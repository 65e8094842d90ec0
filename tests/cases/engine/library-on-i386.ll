; RUN: run %s
; EXPECT: exit 0
; STDOUT: ab
; WHY: rand and write need nothing of x86-64.
target triple = "i386-unknown-linux-gnu"
target datalayout = "e-m:e-p:32:32-i64:32:64-f80:32-n8:16:32-S128"
@s = constant [3 x i8] c"ab\0A"
declare i32 @rand()
declare i32 @write(i32, ptr, i32)
define i32 @main() {
  call i32 @rand()
  call i32 @write(i32 1, ptr @s, i32 3)
  ret i32 0
}
