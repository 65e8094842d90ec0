; The fence keeps `reassoc` from reaching across it.
define float @src_undecided_arithmetic_fence_dropped(float %a, float %b, float %c, ptr %u) {
  %x = fadd reassoc nsz float %a, %b
  %y = call float @llvm.arithmetic.fence.f32(float %x)
  %z = fadd reassoc nsz float %y, %c
  ret float %z
}

define float @tgt_undecided_arithmetic_fence_dropped(float %a, float %b, float %c, ptr %u) {
  %x = fadd reassoc nsz float %a, %b
  %z = fadd reassoc nsz float %x, %c
  ret float %z
}

declare float @llvm.arithmetic.fence.f32(float)
