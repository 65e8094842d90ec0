; Functions that do not treat denormals as IEEE 754 does.

; Multiplying by one flushes a denormal here, so this is not the identity.
define float @src_undecided_flushing(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @tgt_undecided_flushing(float %x) "denormal-fp-math"="preserve-sign" {
  ret float %x
}
