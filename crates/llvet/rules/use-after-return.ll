; EXPECT: ub use-after-return
define ptr @make() {
  %local = alloca i32
  ; twin: %local = call ptr @malloc(i64 4)
  ret ptr %local
}

declare ptr @malloc(i64)

define i32 @main() {
  %pointer = call ptr @make()
  store i32 1, ptr %pointer ; <- here
  ret i32 0
}
