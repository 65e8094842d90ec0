; Floats, their flags and their NaNs.

define half @src_proved_add_minus_zero(half noundef %x, half noundef %y) {
  %r = fadd half %x, -0.0
  ret half %r
}
define half @tgt_proved_add_minus_zero(half noundef %x, half noundef %y) {
  ret half %x
}

define half @src_replayed_add_zero(half noundef %x, half noundef %y) {
  %r = fadd nnan half %x, 0.0
  ret half %r
}
define half @tgt_replayed_add_zero(half noundef %x, half noundef %y) {
  ret half %x
}

define half @src_proved_add_zero_nsz(half noundef %x, half noundef %y) {
  %r = fadd nsz half %x, 0.0
  ret half %r
}
define half @tgt_proved_add_zero_nsz(half noundef %x, half noundef %y) {
  ret half %x
}

define i1 @src_replayed_new_arithmetic(half noundef %x) {
  %r = fcmp oeq half %x, %x
  ret i1 %r
}
define i1 @tgt_replayed_new_arithmetic(half noundef %x) {
  ret i1 true
}

define half @src_proved_commute(half noundef %x, half noundef %y) {
  %r = fmul half %x, %y
  ret half %r
}
define half @tgt_proved_commute(half noundef %x, half noundef %y) {
  %r = fmul half %y, %x
  ret half %r
}

define half @src_proved_double(half noundef %x, half noundef %y) {
  %r = fmul half %x, 2.0
  ret half %r
}
define half @tgt_proved_double(half noundef %x, half noundef %y) {
  %r = fadd half %x, %x
  ret half %r
}

define half @src_replayed_nan_may_change(half noundef %x, half noundef %y) {
  ret half %x
}
define half @tgt_replayed_nan_may_change(half noundef %x, half noundef %y) {
  %r = fmul half %x, 1.0
  ret half %r
}

define half @src_undecided_reassociate(half noundef %x, half noundef %y) {
  %a = fadd reassoc nsz half %x, %y
  %r = fsub reassoc nsz half %a, %y
  ret half %r
}
define half @tgt_undecided_reassociate(half noundef %x, half noundef %y) {
  ret half %x
}

define half @src_proved_widen_undef(half %x) {
  %w = fpext half %x to float
  %r = fptrunc float %w to half
  ret half %r
}
define half @tgt_proved_widen_undef(half %x) {
  ret half %x
}
