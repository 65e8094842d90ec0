; EXPECT: valid
; WHY: extractvalue and insertvalue are constant expressions.
; LLVM: 13 14
@a = global i32 extractvalue ({ i32, i8 } { i32 1, i8 2 }, 0)
@b = global [2 x i8] insertvalue ([2 x i8] zeroinitializer, i8 5, 1)
