; NEEDS: opt-22 llc-22
; RUN: diff %s
; EXPECT: undecided
; WHY: Optimisers fold `fmul x, 1.0` in any denormal mode.
target triple = "x86_64-pc-linux-gnu"
@x = global float 0x3700000000000000
define i32 @main() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %a = load volatile float, ptr @x
  %m = fmul float %a, 1.0
  %b = bitcast float %m to i32
  %c = icmp eq i32 %b, 0
  %r = zext i1 %c to i32
  ret i32 %r
}
