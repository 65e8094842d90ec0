; EXPECT: exit 0
; WHY: The longer range has ended, although it is not the newest.
define i32 @main() {
  %p = alloca i64
  store i64 0, ptr %p
  %whole = call ptr @llvm.invariant.start.p0(i64 8, ptr %p)
  %half = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @llvm.invariant.end.p0(ptr %whole, i64 8, ptr %p)
  %q = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %q
  ret i32 0
}
