; EXPECT: valid
; WHY: getelementptr mixes scalar and vector operands, and a shuffle may change the lane count.
define void @f(i1 %c, i8 %b, ptr %p, <4 x i32> %v) {
entry:
  %ps = getelementptr { i8, [4 x i16] }, ptr %p, <4 x i32> %v, i32 1, i8 %b
  %same = getelementptr i8, ptr %p
  %null = icmp eq <4 x ptr> %ps, zeroinitializer
  %mask = bitcast <4 x i1> %null to i4
  %three = shufflevector <4 x ptr> %ps, <4 x ptr> poison, <3 x i32> <i32 7, i32 poison, i32 undef>
  %pick = select i1 %c, <4 x i32> %v, <4 x i32> zeroinitializer
  ret void
}
