; EXPECT: ub noalias-result
; WHY: Only the call makes the promise, and the result points into the caller's own array.
@target = global ptr @second

define ptr @second(ptr %array) {
  %element = getelementptr i32, ptr %array, i64 1
  ret ptr %element
}

define i32 @main() {
  %array = alloca [2 x i32]
  %callee = load ptr, ptr @target
  %element = call noalias ptr %callee(ptr %array)
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 8, i1 false)
  %v = load i32, ptr %element ; <- here
  ret i32 %v
}
