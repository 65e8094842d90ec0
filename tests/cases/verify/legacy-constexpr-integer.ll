; EXPECT: valid
; WHY: Multiplication, division, shifts and bitwise operators are constant expressions.
; LLVM: 13 14
@g = global i32 0
@a = global i64 mul (i64 ptrtoint (i32* getelementptr (i32, i32* null, i32 1) to i64), i64 10)
@b = global i64 sdiv exact (i64 ptrtoint (i32* @g to i64), i64 4)
@c = global i64 urem (i64 udiv (i64 ptrtoint (i32* @g to i64), i64 3), i64 5)
@d = global i64 or (i64 and (i64 ptrtoint (i32* @g to i64), i64 -8), i64 1)
@e = global i64 ashr (i64 lshr (i64 shl (i64 ptrtoint (i32* @g to i64), i64 3), i64 2), i64 1)
