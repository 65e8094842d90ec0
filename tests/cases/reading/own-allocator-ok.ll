; EXPECT: exit 0
; WHY: No collector moves a literal, a local or a tagged integer, and a block that is never relocated may be the runtime's.
@literal = constant i64 1
declare i8* @malloc(i64)
declare token @llvm.experimental.gc.statepoint.p0f_p0i8i64f(i64, i32, i8* (i64)*, i32, i32, ...)
declare i64* @llvm.experimental.gc.relocate.p0i64(token, i32, i32)

define i1 @keeps(i64* %x) gc "statepoint-example" {
  %buffer = call i8* @malloc(i64 8)
  %t = call token (i64, i32, i8* (i64)*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_p0i8i64f(i64 0, i32 0, i8* (i64)* @malloc, i32 1, i32 0, i64 8, i32 0, i32 0, i64* %x)
  %moved = call i64* @llvm.experimental.gc.relocate.p0i64(token %t, i32 8, i32 8)
  store i8 0, i8* %buffer
  %same = icmp eq i64* %x, %moved
  ret i1 %same
}

define i32 @main() {
  %local = alloca i64
  %a = call i1 @keeps(i64* @literal)
  %b = call i1 @keeps(i64* %local)
  %c = call i1 @keeps(i64* inttoptr (i64 85 to i64*))
  ret i32 0
}
