; EXPECT: valid
; WHY: dso_local_equivalent, no_cfi and ptrauth wrap the address of a function.
declare void @g()
@a = constant ptr dso_local_equivalent @g
@b = constant ptr no_cfi @g
@c = constant ptr ptrauth (ptr @g, i32 0, i64 1234, ptr @c)
