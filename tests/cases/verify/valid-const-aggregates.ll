; EXPECT: valid
; WHY: Aggregates may be empty, packed, nested or partly undefined.
%Pair = type <{ i8, i32 }>
@a = global {} {}
@b = global [0 x i32] []
@c = global <{}> zeroinitializer
@d = global %Pair <{ i8 1, i32 poison }>
@e = global { [2 x %Pair], <2 x ptr> } { [2 x %Pair] [%Pair undef, %Pair zeroinitializer], <2 x ptr> <ptr null, ptr @a> }
@f = global [6 x i8] c"\00\\\22;\ffz"
@g = global [0 x i8] c""
@h = global <3 x i1> <i1 true, i1 0, i1 undef>
@i = global i32 zeroinitializer
