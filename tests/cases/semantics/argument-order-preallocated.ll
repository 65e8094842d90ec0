; EXPECT: unsupported
; WHY: llvet does not set up `preallocated` arguments, so no run can get their order wrong in silence.
define void @take(ptr preallocated(i32) %argument) {
  ret void
}

define i32 @main() {
  %call = call token @llvm.call.preallocated.setup(i32 1)
  %argument = call ptr @llvm.call.preallocated.arg(token %call, i32 0) preallocated(i32)
  call void @take(ptr preallocated(i32) %argument) ["preallocated"(token %call)]
  ret i32 0
}
