; EXPECT: invalid undefined-name
; WHY: Every named type that is used has a definition.
%Outer = type { i8, %Missing } ; <- here
