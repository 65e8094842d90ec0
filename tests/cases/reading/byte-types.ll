; EXPECT: exit 0
; WHY: A byte type carries a pointer whole, and keeps poison to the bits that have it.
@text = global [3 x b8] c"abc"
@number = global b8 42
@pointer = global ptr @number

define i32 @main() {
  %bytes = load b64, ptr @pointer
  %pointer = bitcast b64 %bytes to ptr
  %a = load i8, ptr %pointer
  %pair = load b16, ptr @text, align 1
  %b = bitextract i8, b16 %pair, i32 8
  %spoilt = bitinsert b16 %pair, i8 poison, i32 8
  %c = bitextract i8, b16 %spoilt, i32 0
  store b16 %spoilt, ptr @text, align 1
  %d = load i8, ptr @text
  %mended = bitinsert b16 %spoilt, i8 1, i32 8
  %e = bitcast b16 %mended to i16
  %ok0 = icmp eq i8 %a, 42
  call void @llvm.assume(i1 %ok0)
  %ok1 = icmp eq i8 %b, 98
  call void @llvm.assume(i1 %ok1)
  %ok2 = icmp eq i8 %c, 97
  call void @llvm.assume(i1 %ok2)
  %ok3 = icmp eq i8 %d, 97
  call void @llvm.assume(i1 %ok3)
  %ok4 = icmp eq i16 %e, 353
  call void @llvm.assume(i1 %ok4)
  ret i32 0
}
