; RUN: run --dir . %s
; EXPECT: unsupported
; STDERR: `setxattr` of a file on the host
; WHY: With this attribute a program could mark a file of the user's as one that llvet may replace.
@folder = constant [2 x i8] c".\00"
@name = constant [11 x i8] c"user.llvet\00"
declare i32 @setxattr(ptr, ptr, ptr, i64, i32)

define i32 @main() {
  %status = call i32 @setxattr(ptr @folder, ptr @name, ptr @name, i64 1, i32 0)
  ret i32 %status
}
