; EXPECT: ub align
define void @clear(ptr align 4 %pointer) {
; twin: define void @clear(ptr %pointer) {
  store i8 0, ptr %pointer ; <- here
  ret void
}

define i32 @main() {
  %buffer = alloca [8 x i8], align 4
  %odd = getelementptr i8, ptr %buffer, i64 1
  call void @clear(ptr %odd)
  ret i32 0
}
