; EXPECT: ub lifetime
define i32 @main() {
  %local = alloca i32
  call void @llvm.lifetime.start.p0(ptr %local)
  call void @llvm.lifetime.end.p0(ptr %local)
  ; twin:
  store i32 1, ptr %local ; <- here
  ret i32 0
}
