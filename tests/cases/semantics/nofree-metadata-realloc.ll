; EXPECT: ub nofree-metadata
; WHY: The promise covers the whole object and outlasts the function, and `realloc` frees.
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)

define void @pin(i64 %address) {
  %inside = add i64 %address, 2
  %pointer = inttoptr i64 %inside to ptr, !nofree !{}
  ret void
}

define i32 @main() {
  %block = call ptr @malloc(i64 4)
  %address = ptrtoint ptr %block to i64
  call void @pin(i64 %address)
  %larger = call ptr @realloc(ptr %block, i64 4096) ; <- here
  ret i32 0
}
