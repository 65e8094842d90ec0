; EXPECT: ub allocsize
; WHY: The last declaration takes the alignment for a factor of the size.
declare ptr @malloc(i64) allocsize(0)
declare ptr @calloc(i64, i64) allocsize(0, 1)
declare ptr @aligned_alloc(i64, i64) allocsize(0, 1)

define i32 @main() {
  %a = call ptr @malloc(i64 3)
  %b = call ptr @calloc(i64 3, i64 3)
  %c = call ptr @aligned_alloc(i64 16, i64 32) ; <- here
  ret i32 0
}
