; EXPECT: invalid intrinsic-signature
; WHY: bswap needs an even number of whole bytes.
declare i24 @llvm.bswap.i24(i24)
define void @f() {
entry:
  %a = call i24 @llvm.bswap.i24(i24 1)
  ret void
}
