; EXPECT: exit 98
; WHY: Only the counted bytes are accessed, so the rest may be beyond the object.
@text = global [2 x i8] c"ab", align 16

define i32 @main() {
  %bytes = call <16 x i8> (ptr, i1, ...) @llvm.speculative.load.v16i8.p0(ptr @text, i1 false, i64 2)
  %last = extractelement <16 x i8> %bytes, i32 1
  %status = zext i8 %last to i32
  ret i32 %status
}
