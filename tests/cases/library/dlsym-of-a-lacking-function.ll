; RUN: run %s
; EXPECT: unsupported
; STDERR: `dlsym` of `ptrace`, which the system has and llvet lacks
; WHY: Null would claim that glibc lacks the function.
@name = constant [7 x i8] c"ptrace\00"
declare ptr @dlsym(ptr, ptr)

define i32 @main() {
  call ptr @dlsym(ptr null, ptr @name)
  ret i32 0
}
