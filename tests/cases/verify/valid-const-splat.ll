; EXPECT: valid
; WHY: splat gives every lane one constant.
@g = global <4 x i32> splat (i32 7)
@h = global <2 x ptr> splat (ptr @g)
define void @f(<4 x i32> %v) {
entry:
  %a = add <4 x i32> %v, splat (i32 -1)
  %z = fmul <vscale x 2 x double> splat (double 1.5), splat (double 2.0)
  ret void
}
