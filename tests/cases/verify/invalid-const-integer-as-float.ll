; EXPECT: invalid ill-formed
; WHY: A floating-point constant is not written as an integer.
@g = global double 1 ; <- here
