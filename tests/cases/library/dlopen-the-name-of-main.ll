; RUN: run %s
; EXPECT: unsupported
; STDERR: `dlopen` of the native shared object
; WHY: The input that has `main` stands for no shared object, though a library may have its name.
@name = constant [30 x i8] c"libdlopen-the-name-of-main.so\00"
declare ptr @dlopen(ptr, i32)

define i32 @main() {
  call ptr @dlopen(ptr @name, i32 2)
  ret i32 0
}
