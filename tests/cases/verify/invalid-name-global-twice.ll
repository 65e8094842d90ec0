; EXPECT: invalid redefinition
; WHY: Two globals cannot share a name, however it is spelt.
@ab = global i32 0
@"a\62" = global i32 1 ; <- here
