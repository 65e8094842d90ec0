; EXPECT: invalid undefined-name
; WHY: Every comdat that is used has a definition.
$here = comdat any
@g = global i32 0, comdat($missing) ; <- here
