; EXPECT: ub leak
; FLAGS: --check leaks --deny warnings
declare ptr @malloc(i64)
declare void @free(ptr)

define void @work() {
  %block = call ptr @malloc(i64 16) ; <- here
  call void @free(ptr null)
  ; twin: call void @free(ptr %block)
  ret void
}

define i32 @main() {
  call void @work()
  ret i32 0
}
