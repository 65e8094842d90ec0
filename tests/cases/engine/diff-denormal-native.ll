; NEEDS: opt-22 llc-22
; RUN: diff %s
; EXPECT: undecided
; WHY: Nothing sets the flushing mode in a native run.
target triple = "x86_64-pc-linux-gnu"
@x = global float 0x3700000000000000
define i32 @main() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %a = load volatile float, ptr @x
  %c = fcmp oeq float %a, 0.0
  %r = zext i1 %c to i32
  ret i32 %r
}
