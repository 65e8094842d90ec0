; EXPECT: invalid intrinsic-signature
; WHY: An intrinsic is declared and called with its fixed return type.
declare i32 @llvm.trap()
define void @f() {
entry:
  call i32 @llvm.trap()
  ret void
}
