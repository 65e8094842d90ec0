@text = constant [8 x i8] c"started\00"
declare i32 @puts(ptr)
declare i32 @fflush(ptr)

define void @spin() {
  br label %again
again:
  br label %again
}

define i32 @main() {
  call i32 @puts(ptr @text)
  call i32 @fflush(ptr null)
  call void @spin()
  ret i32 0
}
