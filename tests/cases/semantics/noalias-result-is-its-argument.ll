; EXPECT: ub noalias-result
; WHY: The result is the newest heap block, but the caller had that before the call.
declare ptr @malloc(i64)

define noalias ptr @same(ptr %p) {
  ret ptr %p
}

define i32 @main() {
  %p = call ptr @malloc(i64 4)
  %q = call ptr @same(ptr %p)
  store i32 1, ptr %p
  %v = load i32, ptr %q ; <- here
  ret i32 %v
}
