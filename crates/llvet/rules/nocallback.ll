; EXPECT: ub nocallback
declare void @qsort(ptr, i64, i64, ptr) nocallback
; twin: declare void @qsort(ptr, i64, i64, ptr)
@array = global [2 x i32] zeroinitializer

define i32 @compare(ptr %a, ptr %b) {
  ret i32 0
}

define i32 @main() {
  call void @qsort(ptr @array, i64 2, i64 4, ptr @compare) ; <- here
  ret i32 0
}
