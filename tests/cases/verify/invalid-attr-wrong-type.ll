; EXPECT: invalid attribute-type
; WHY: nonnull applies only to pointers.
declare void @g(i32 nonnull) ; <- here
