; EXPECT: ub nofree-metadata
declare ptr @malloc(i64)
declare void @free(ptr)

define i32 @main() {
  %block = call ptr @malloc(i64 4)
  %address = ptrtoint ptr %block to i64
  %pointer = inttoptr i64 %address to ptr, !nofree !{}
  ; twin: %pointer = inttoptr i64 %address to ptr
  call void @free(ptr %block) ; <- here
  ret i32 0
}
