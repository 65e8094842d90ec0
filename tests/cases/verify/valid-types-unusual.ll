; EXPECT: valid
; WHY: Types may be opaque, numbered, used before their definition, or of any width.
%Outer = type { %Inner, [0 x %0] }
%Inner = type { i1, i7, i129, <3 x i5>, ptr addrspace(270) }
%0 = type {}
%Hidden = type opaque
%Word = type i64
@a = external global %Hidden
@b = global %Outer zeroinitializer
declare %Word @g(i8388608, <1 x ptr>, [4294967296 x [0 x i8]])
