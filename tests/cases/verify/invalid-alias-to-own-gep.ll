; EXPECT: invalid alias
; WHY: An alias cannot reach itself through a constant expression.
@g = global [2 x i8] zeroinitializer
@a = alias i8, ptr getelementptr (i8, ptr @a, i64 1) ; <- here
