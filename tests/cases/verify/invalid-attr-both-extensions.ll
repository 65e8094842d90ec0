; EXPECT: invalid attribute-conflict
; WHY: A parameter is not both zeroext and signext.
declare void @g(i8 zeroext signext) ; <- here
