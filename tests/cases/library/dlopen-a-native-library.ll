; RUN: run %s
; EXPECT: unsupported
; STDERR: `dlopen` of the native shared object libz.so.1
; WHY: Null would claim that the host lacks the library.
@name = constant [10 x i8] c"libz.so.1\00"
declare ptr @dlopen(ptr, i32)

define i32 @main() {
  call ptr @dlopen(ptr @name, i32 2)
  ret i32 0
}
