; EXPECT: invalid ill-formed
; WHY: A string constant has exactly as many bytes as its type, terminator included.
@g = constant [2 x i8] c"hi\00" ; <- here
