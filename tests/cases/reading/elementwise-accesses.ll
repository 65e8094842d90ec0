; EXPECT: exit 0
; WHY: An `elementwise` access is one access to each lane.
@cells = global <2 x i32> zeroinitializer

define i32 @main() {
  store atomic elementwise <2 x i32> <i32 -1, i32 2>, ptr @cells release, align 4
  %old = atomicrmw elementwise add ptr @cells, <2 x i32> <i32 1, i32 5> monotonic
  %new = load atomic elementwise <2 x i32>, ptr @cells acquire, align 4
  %a = extractelement <2 x i32> %old, i32 1
  %b = extractelement <2 x i32> %new, i32 0
  %c = extractelement <2 x i32> %new, i32 1
  %ok0 = icmp eq i32 %a, 2
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i32 %b, 0
  call void @llvm.assume(i1 %ok1)
  %ok2 = icmp eq i32 %c, 7
  call void @llvm.assume(i1 %ok2)
  ret i32 0
}
