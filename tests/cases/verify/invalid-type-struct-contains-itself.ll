; EXPECT: invalid ill-formed
; WHY: A struct cannot contain itself by value.
%Node = type { i32, %Node } ; <- here
