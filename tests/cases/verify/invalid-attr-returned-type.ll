; EXPECT: invalid attribute-type
; WHY: A parameter marked returned has the function's return type.
declare i32 @g(i64 returned) ; <- here
