; EXPECT: invalid ill-formed
; WHY: A vector has at least one lane.
declare void @g(<0 x i32>) ; <- here
