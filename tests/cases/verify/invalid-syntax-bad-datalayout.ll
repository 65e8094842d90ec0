; EXPECT: invalid ill-formed
; WHY: A data layout string is made of well-formed specifications.
target datalayout = "e-i64:63" ; <- here
