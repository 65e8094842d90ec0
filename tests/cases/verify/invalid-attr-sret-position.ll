; EXPECT: invalid attribute-position
; WHY: sret marks the first or second parameter.
declare void @g(i32, i32, ptr sret(i64)) ; <- here
