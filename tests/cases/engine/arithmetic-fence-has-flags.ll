; EXPECT: ub noundef
; WHY: nnan makes poison of a NaN, whatever the intrinsic.
define noundef i32 @main() { %x = call nnan float @llvm.arithmetic.fence.f32(float 0x7FF8000000000000)
 %b = bitcast float %x to i32
 %r = and i32 %b, 1
 ret i32 %r }
