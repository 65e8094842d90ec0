; EXPECT: valid
; WHY: icmp, select, zext and sext are constant expressions.
; LLVM: 13 14
@maybe = extern_weak global i32
define i32 @f() {
  br i1 icmp ne (i32* @maybe, i32* null), label %yes, label %no
yes:
  ret i32 select (i1 icmp ult (i32* @maybe, i32* inttoptr (i64 4096 to i32*)), i32 1, i32 2)
no:
  %r = add i32 zext (i1 icmp eq (i32* @maybe, i32* null) to i32), sext (i8 ptrtoint (i32* @maybe to i8) to i32)
  ret i32 %r
}
