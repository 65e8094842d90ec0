; EXPECT: invalid attribute-conflict
; WHY: A function is not both noinline and alwaysinline.
declare void @g() noinline alwaysinline ; <- here
