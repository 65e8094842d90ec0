; EXPECT: valid
; WHY: Integers may be written in decimal, signed or unsigned, or in hexadecimal with a u or s prefix.
@a = global i1 true
@b = global i1 -1
@c = global i8 255
@d = global i8 -128
@e = global i32 u0xDEADBEEF
@f = global i16 s0xFFFF
@g = global i128 -170141183460469231731687303715884105728
@h = global i257 115792089237316195423570985008687907853269984665640564039457584007913129639936
@i = global i32 007
