; EXPECT: valid
; WHY: A string constant may span lines, and a backslash that starts no escape stands for itself.
@a = constant [3 x i8] c"a
b"
@b = constant [2 x i8] c"\n"
