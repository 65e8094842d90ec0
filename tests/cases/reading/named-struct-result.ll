; EXPECT: exit 0
; WHY: Up to LLVM 14, an intrinsic could return a named struct.
%pair = type { i8, i1 }

declare %pair @llvm.uadd.with.overflow.i8(i8, i8)

define i32 @main() {
  %both = call %pair @llvm.uadd.with.overflow.i8(i8 200, i8 59)
  %a = extractvalue %pair %both, 0
  %b = extractvalue %pair %both, 1
  %ok0 = icmp eq i8 %a, 3
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i1 %b, true
  call void @llvm.assume(i1 %ok1)
  ret i32 0
}
