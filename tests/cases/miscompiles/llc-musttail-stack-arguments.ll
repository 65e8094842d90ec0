; RUN: run %s
; EXPECT: exit 42
; RUN: diff %s --llc 'llc-22 -O2'
; NEEDS: llc-22
; EXPECT: miscompiled
; RUN: diff %s --llc 'llc-19 -O2'
; NEEDS: llc-19
; EXPECT: agrees
; SYMPTOM: wrong-value
; Must exit with 42. llc 22.1.8 (x86-64) omits the two stack arguments of the musttail call.
define tailcc i64 @wide(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) noinline {
  %r = add i64 %g, %h
  ret i64 %r
}
define tailcc i64 @narrow(i64 %n) noinline {
  %r = musttail call tailcc i64 @wide(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 %n, i64 40)
  ret i64 %r
}
define i32 @main() {
  %r = call tailcc i64 @narrow(i64 2)
  %t = trunc i64 %r to i32
  ret i32 %t
}
