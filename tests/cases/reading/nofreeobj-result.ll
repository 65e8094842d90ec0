; EXPECT: ub nofree
; WHY: The object of a `nofreeobj` result is never freed.
declare ptr @malloc(i64)
declare void @free(ptr)

define nofreeobj ptr @make() {
  %block = call ptr @malloc(i64 4)
  ret ptr %block
}

define i32 @main() {
  %block = call ptr @make()
  call void @free(ptr %block) ; <- here
  ret i32 0
}
