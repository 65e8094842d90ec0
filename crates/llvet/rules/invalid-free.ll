; EXPECT: ub invalid-free
declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
  %block = call ptr @malloc(i64 4)
  call void @free(ptr %block)
  call void @free(ptr %block) ; <- here
  ; twin:
  ret i32 0
}
