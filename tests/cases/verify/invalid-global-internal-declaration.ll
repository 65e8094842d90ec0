; EXPECT: invalid ill-formed
; WHY: A function declaration has external or extern_weak linkage.
declare internal void @g() ; <- here
