; EXPECT: ub allocsize
declare ptr @malloc(i64)

define ptr @allocate(i64 %size, i64 %count) allocsize(0, 1) {
; twin: define ptr @allocate(i64 %size, i64 %count) allocsize(0) {
  %block = call ptr @malloc(i64 %size)
  ret ptr %block
}

define i32 @main() {
  %array = call ptr @allocate(i64 4, i64 3) ; <- here
  ret i32 0
}
