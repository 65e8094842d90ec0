; EXPECT: invalid ill-formed
; WHY: The null pointer is written null, not 0.
@g = global ptr 0 ; <- here
