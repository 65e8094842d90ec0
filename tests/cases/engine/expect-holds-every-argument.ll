; EXPECT: ub noundef
; WHY: noundef binds the expected value too.
define i32 @main() { %x = call i32 @llvm.expect.i32(i32 0, i32 noundef poison)
 ret i32 %x }
