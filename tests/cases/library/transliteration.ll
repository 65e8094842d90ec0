; RUN: run %s
; EXPECT: unsupported
; STDERR: `iconv` that must transliterate U+00E9
; WHY: glibc's replacement depends on tables that llvet lacks.
@to = constant [16 x i8] c"ASCII//TRANSLIT\00"
@from = constant [7 x i8] c"latin1\00"
@text = constant [1 x i8] c"\E9"
@buffer = global [8 x i8] zeroinitializer
@in = global ptr @text
@in.left = global i64 1
@out = global ptr @buffer
@out.left = global i64 8
declare ptr @iconv_open(ptr, ptr)
declare i64 @iconv(ptr, ptr, ptr, ptr, ptr)

define i32 @main() {
  %converter = call ptr @iconv_open(ptr @to, ptr @from)
  call i64 @iconv(ptr %converter, ptr @in, ptr @in.left, ptr @out, ptr @out.left)
  ret i32 0
}
