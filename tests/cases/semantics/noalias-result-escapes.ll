; EXPECT: ub noalias-result
; FLAGS: --strict
; WHY: The block is new, but the caller reaches it through a global as well.
@last = global ptr null
declare noalias ptr @malloc(i64)

define noalias ptr @make() {
  %new = call ptr @malloc(i64 4)
  store ptr %new, ptr @last
  ret ptr %new
}

define i32 @main() {
  %a = call ptr @make()
  %b = load ptr, ptr @last
  store i32 1, ptr %a
  %v = load i32, ptr %b ; <- here
  ret i32 %v
}
