; EXPECT: invalid attribute-type
; WHY: A range attribute has the width of its value.
declare void @g(i32 range(i8 0, 10)) ; <- here
