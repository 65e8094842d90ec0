; EXPECT: exit 0
; WHY: Each float literal of LLVM 23 has the bits that IEEE 754 gives it.
@bits = global float f0x3F800000
@hexadecimal = global double 0x1.8p1
@infinity = global float -inf
@quiet = global float +nan(0x5)
@signalling = global float +snan(0x5)
@rounded = global float 0.1
@wide = global fp128 f0x3FFF0000000000000000000000000001

define i32 @main() {
  %a = load i32, ptr @bits
  %b = load i64, ptr @hexadecimal
  %c = load i32, ptr @infinity
  %d = load i32, ptr @quiet
  %e = load i32, ptr @signalling
  %f = load i32, ptr @rounded
  %g = load i128, ptr @wide
  %ok0 = icmp eq i32 %a, u0x3F800000
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i64 %b, u0x4008000000000000
  call void @llvm.assume(i1 %ok1)
  %ok2 = icmp eq i32 %c, u0xFF800000
  call void @llvm.assume(i1 %ok2)
  %ok3 = icmp eq i32 %d, u0x7FC00005
  call void @llvm.assume(i1 %ok3)
  %ok4 = icmp eq i32 %e, u0x7F800005
  call void @llvm.assume(i1 %ok4)
  %ok5 = icmp eq i32 %f, u0x3DCCCCCD
  call void @llvm.assume(i1 %ok5)
  %ok6 = icmp eq i128 %g, u0x3FFF0000000000000000000000000001
  call void @llvm.assume(i1 %ok6)
  ret i32 0
}
