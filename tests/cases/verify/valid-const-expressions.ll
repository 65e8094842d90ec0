; EXPECT: valid
; WHY: These constant expressions remain in LLVM 22.
@g = global [4 x i32] zeroinitializer
@a = global ptr getelementptr inbounds nuw ([4 x i32], ptr @g, i64 0, i64 2)
@b = global ptr getelementptr inbounds inrange(-4, 8) (i8, ptr @g, i64 4)
@c = global i32 trunc (i64 sub (i64 ptrtoint (ptr @g to i64), i64 ptrtoint (ptr @c to i64)) to i32)
@d = global ptr inttoptr (i64 add nuw (i64 ptrtoint (ptr @g to i64), i64 1) to ptr)
@e = global i64 xor (i64 ptrtoaddr (ptr @g to i64), i64 -1)
@f = global ptr addrspace(1) addrspacecast (ptr @g to ptr addrspace(1))
@h = global double bitcast (i64 1 to double)
@i = global i8 extractelement (<2 x i8> <i8 1, i8 2>, i32 1)
@j = global <2 x i8> insertelement (<2 x i8> poison, i8 1, i32 0)
@k = global <1 x i8> shufflevector (<2 x i8> <i8 1, i8 2>, <2 x i8> poison, <1 x i32> <i32 1>)
