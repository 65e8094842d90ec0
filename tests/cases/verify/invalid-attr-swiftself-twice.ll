; EXPECT: invalid attribute-conflict
; WHY: At most one parameter is the special context parameter swiftself.
declare void @g(ptr swiftself, ptr swiftself) ; <- here
