; EXPECT: invalid alias
; WHY: Following aliases ends at an object and never loops.
@g = global i32 0
@a = alias i32, ptr @b
@b = alias i32, ptr @a
