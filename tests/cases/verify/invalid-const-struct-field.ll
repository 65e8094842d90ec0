; EXPECT: invalid ill-formed
; WHY: A struct constant matches its type field by field.
@g = global { i32, i64 } { i32 1, i32 2 } ; <- here
