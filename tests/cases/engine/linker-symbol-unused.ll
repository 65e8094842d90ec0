; RUN: run %s
; EXPECT: exit 0
; WHY: A symbol that llvet cannot give matters only once it is used.
@etext = external global i8
@llvm.compiler.used = appending global [1 x ptr] [ptr @etext], section "llvm.metadata"
define i32 @main() {
entry:
  %p = alloca i1
  store volatile i1 false, ptr %p
  %c = load volatile i1, ptr %p
  br i1 %c, label %use, label %skip
use:
  %x = ptrtoint ptr @etext to i32
  ret i32 %x
skip:
  ret i32 0
}
