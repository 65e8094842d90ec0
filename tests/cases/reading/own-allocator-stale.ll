; EXPECT: ub stale-pointer
; WHY: The front end relocates a plain pointer into its own heap, and then uses the old name (Statepoints, gc.relocate).
declare i8* @malloc(i64)
declare token @llvm.experimental.gc.statepoint.p0f_p0i8i64f(i64, i32, i8* (i64)*, i32, i32, ...)
declare i64* @llvm.experimental.gc.relocate.p0i64(token, i32, i32)

define i32 @main() gc "statepoint-example" {
  %block = call i8* @malloc(i64 8)
  %p = bitcast i8* %block to i64*
  %t = call token (i64, i32, i8* (i64)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i8i64f(i64 0, i32 0, i8* (i64)* @malloc, i32 1, i32 0, i64 8, i32 0, i32 0, i64* %p)
  %moved = call i64* @llvm.experimental.gc.relocate.p0i64(token %t, i32 8, i32 8)
  store i64 7, i64* %p ; <- here
  ret i32 0
}
