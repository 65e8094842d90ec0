; EXPECT: ub nofree
; WHY: The object of a `nofreeobj` argument is not freed during the call, through any pointer.
declare ptr @malloc(i64)
declare void @free(ptr)

define void @release(ptr nofreeobj %kept, ptr %other) {
  call void @free(ptr %other) ; <- here
  ret void
}

define i32 @main() {
  %block = call ptr @malloc(i64 4)
  call void @release(ptr %block, ptr %block)
  ret i32 0
}
