; RUN: run %s
; EXPECT: exit 3
; WHY: glibc runs all the destructors as one exit handler, so `exit` in one skips the rest.
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 300, ptr @leave, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @never, ptr null }
]
declare void @exit(i32)
define void @leave() {
  call void @exit(i32 3)
  unreachable
}
define void @never() {
  call void @exit(i32 4)
  unreachable
}
define i32 @main() {
  ret i32 0
}
