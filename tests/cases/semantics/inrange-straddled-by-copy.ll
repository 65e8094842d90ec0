; EXPECT: ub inrange
; WHY: The copy starts inside the range and ends one byte past it.
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@middle = global ptr getelementptr inrange(-4, 4) (i8, ptr @table, i64 8)

define i32 @main() {
  %to = alloca i64
  %p = load ptr, ptr @middle
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %p, i64 5, i1 false) ; <- here
  ret i32 0
}
