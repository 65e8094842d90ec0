; EXPECT: invalid alias
; WHY: An alias points at something defined in this module.
@g = external global i32
@a = alias i32, ptr @g
