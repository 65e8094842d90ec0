; EXPECT: invalid linkage
; WHY: A common global is initialised to zero.
@g = common global i32 1 ; <- here
