; EXPECT: exit 0
; FLAGS: --strict
; WHY: The attribute has no effect on a function that the module defines.
declare void @qsort(ptr, i64, i64, ptr)
@array = global [2 x i32] zeroinitializer

define i32 @compare(ptr %a, ptr %b) {
  ret i32 0
}

define void @sort() nocallback {
  call void @qsort(ptr @array, i64 2, i64 4, ptr @compare)
  ret void
}

define i32 @main() {
  call void @sort()
  ret i32 0
}
