; EXPECT: unsupported
; WHY: Logical pointers have no layout that llvet could know.
define i32 @main() {
  %slot = call elementtype(i32) ptr @llvm.structured.alloca.p0() ; <- here
  call void @llvm.lifetime.start.p0(ptr %slot)
  ret i32 0
}
