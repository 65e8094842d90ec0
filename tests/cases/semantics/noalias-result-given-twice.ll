; EXPECT: ub noalias-result
; WHY: The function allocates once, and gives both calls that block.
@cache = global ptr null
declare noalias ptr @malloc(i64)

define noalias ptr @buffer() {
  %old = load ptr, ptr @cache
  %is_first = icmp eq ptr %old, null
  br i1 %is_first, label %make, label %reuse
make:
  %new = call ptr @malloc(i64 4)
  store ptr %new, ptr @cache
  ret ptr %new
reuse:
  ret ptr %old
}

define i32 @main() {
  %a = call ptr @buffer()
  %b = call ptr @buffer()
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a ; <- here
  ret i32 %v
}
