; EXPECT: valid
; WHY: A module may hold nothing at all.

