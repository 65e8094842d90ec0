; EXPECT: valid
; WHY: An integer literal too large for its type is truncated without complaint.
@a = global i8 300
@b = global i32 -99999999999
