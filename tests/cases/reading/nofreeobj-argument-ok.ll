; EXPECT: exit 0
; WHY: The promise ends with the call, and covers no other object.
declare ptr @malloc(i64)
declare void @free(ptr)

define void @release(ptr nofreeobj %kept, ptr %other) {
  call void @free(ptr %other)
  ret void
}

define i32 @main() {
  %first = call ptr @malloc(i64 4)
  %second = call ptr @malloc(i64 4)
  call void @release(ptr %first, ptr %second)
  call void @free(ptr %first)
  ret i32 0
}
