; EXPECT: exit 23
; WHY: A thread starts with its creator's rounding direction, and changes only its own (C17 7.6).
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

define ptr @other(ptr %result) strictfp {
  %up = call i32 @llvm.experimental.constrained.lrint.i32.f64(double 2.25, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  store i32 %up, ptr %result
  call void @llvm.set.rounding(i32 0) strictfp
  ret ptr null
}

define i32 @main() strictfp {
  %thread = alloca i64
  %result = alloca i32
  call void @llvm.set.rounding(i32 2) strictfp
  call i32 @pthread_create(ptr %thread, ptr null, ptr @other, ptr %result) strictfp
  %id = load i64, ptr %thread
  call i32 @pthread_join(i64 %id, ptr null) strictfp
  %ours = call i32 @llvm.get.rounding() strictfp
  %theirs = load i32, ptr %result
  %tens = mul i32 %ours, 10
  %status = add i32 %tens, %theirs
  ret i32 %status
}
