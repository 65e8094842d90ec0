; RUN: verify --missing %s
; EXPECT: missing
; STDOUT: function opendir
; WHY: The library has `opendir`, but not for Windows.
target triple = "x86_64-pc-windows-msvc"

declare ptr @opendir(ptr)
declare i32 @puts(ptr)

@functions = global [2 x ptr] [ptr @opendir, ptr @puts]
