; EXPECT: invalid ill-formed
; WHY: A symbol with local linkage has default visibility.
@g = private hidden global i32 0 ; <- here
