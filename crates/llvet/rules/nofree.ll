; EXPECT: ub nofree
declare ptr @malloc(i64)
declare void @free(ptr)

define void @release(ptr %block) nofree {
; twin: define void @release(ptr %block) {
  call void @free(ptr %block) ; <- here
  ret void
}

define i32 @main() {
  %block = call ptr @malloc(i64 4)
  call void @release(ptr %block)
  ret i32 0
}
