; EXPECT: invalid ill-formed
; WHY: A debug-info node has only the fields of its kind.
!notes = !{!0}
!0 = !DIBasicType(name: "int", width: 32) ; <- here
