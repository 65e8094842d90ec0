; EXPECT: ub use-after-free
declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
  %block = call ptr @malloc(i64 4)
  call void @free(ptr %block)
  ; twin:
  store i32 1, ptr %block ; <- here
  ret i32 0
}
