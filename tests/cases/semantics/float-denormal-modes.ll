; WHY: A function's own mode decides how its operations treat denormals (LangRef, "denormal-fp-math").

define double @ieee(double %x)  {
  %r = fmul double %x, 1.0
  ret double %r
}
; ASSERT EQ: double 0x8000000000000001 = call double @ieee(double 0x8000000000000001)

define double @dynamic(double %x) "denormal-fp-math"="dynamic" {
  %r = fmul double %x, 1.0
  ret double %r
}
; ASSERT EQ: double 0x8000000000000001 = call double @dynamic(double 0x8000000000000001)

define double @input_keeps_sign(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fmul double %x, 0x7FE0000000000000
  ret double %r
}
; ASSERT EQ: double -0.0 = call double @input_keeps_sign(double 0x8000000000000001)
; ASSERT EQ: double 0.0 = call double @input_keeps_sign(double 0x0000000000000001)

define double @input_loses_sign(double %x) "denormal-fp-math"="ieee,positive-zero" {
  %r = fmul double %x, 2.0
  ret double %r
}
; ASSERT EQ: double 0.0 = call double @input_loses_sign(double 0x8000000000000001)

define double @output_is_kept(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fmul double %x, 0.5
  ret double %r
}
; ASSERT EQ: double 0x0008000000000000 = call double @output_is_kept(double 0x0010000000000000)

define double @output_is_flushed(double %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul double %x, 0.5
  ret double %r
}
; ASSERT EQ: double -0.0 = call double @output_is_flushed(double 0x8010000000000000)

define i1 @compare(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fcmp oeq double %x, 0.0
  ret i1 %r
}
; ASSERT EQ: i1 true = call i1 @compare(double 0x0000000000000001)
; ASSERT EQ: i1 false = call i1 @compare(double 0x0010000000000000)

define double @divide(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fdiv double 1.0, %x
  ret double %r
}
; ASSERT EQ: double 0xFFF0000000000000 = call double @divide(double 0x8000000000000001)

define double @remainder(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = frem double %x, 1.0
  ret double %r
}
; ASSERT EQ: double -0.0 = call double @remainder(double 0x8000000000000001)

define double @root(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = call double @llvm.sqrt.f64(double %x)
  ret double %r
}
; ASSERT EQ: double -0.0 = call double @root(double 0x8000000000000001)

define double @floor_of(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = call double @llvm.floor.f64(double %x)
  ret double %r
}
; ASSERT EQ: double -0.0 = call double @floor_of(double 0x8000000000000001)

define double @greater(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = call double @llvm.maximum.f64(double %x, double -1.0)
  ret double %r
}
; ASSERT EQ: double 0.0 = call double @greater(double 0x0000000000000001)

define double @fused(double %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = call double @llvm.fmuladd.f64(double %x, double 0x7FE0000000000000, double 0.0)
  ret double %r
}
; ASSERT EQ: double 0.0 = call double @fused(double 0x0000000000000001)

define double @canonical(double %x) "denormal-fp-math"="preserve-sign" {
  %r = call double @llvm.canonicalize.f64(double %x)
  ret double %r
}
; ASSERT EQ: double -0.0 = call double @canonical(double 0x8000000000000001)

define <2 x double> @lanes(<2 x double> %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fadd <2 x double> %x, %x
  ret <2 x double> %r
}
; ASSERT EQ: <2 x double> <double -0.0, double 2.0> = call <2 x double> @lanes(<2 x double> <double 0x8000000000000001, double 1.0>)

; Operations on the sign or the class look at the bits.
define double @negate(double %x) "denormal-fp-math"="preserve-sign" {
  %r = fneg double %x
  ret double %r
}
; ASSERT EQ: double 0x0000000000000001 = call double @negate(double 0x8000000000000001)

define double @magnitude(double %x) "denormal-fp-math"="preserve-sign" {
  %r = call double @llvm.fabs.f64(double %x)
  ret double %r
}
; ASSERT EQ: double 0x0000000000000001 = call double @magnitude(double 0x8000000000000001)

define i1 @is_denormal(double %x) "denormal-fp-math"="preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f64(double %x, i32 144)
  ret i1 %r
}
; ASSERT EQ: i1 true = call i1 @is_denormal(double 0x8000000000000001)

; A mode binds neither other types nor callees.
define double @widen(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %r = fpext float %x to double
  ret double %r
}
; ASSERT EQ: double 0.0 = call double @widen(float 0x36A0000000000000)

define double @other_type(double %x) "denormal-fp-math-f32"="preserve-sign" {
  %r = fmul double %x, 1.0
  ret double %r
}
; ASSERT EQ: double 0x8000000000000001 = call double @other_type(double 0x8000000000000001)

define double @callee(double %x) "denormal-fp-math"="preserve-sign" {
  %r = call double @ieee(double %x)
  ret double %r
}
; ASSERT EQ: double 0x8000000000000001 = call double @callee(double 0x8000000000000001)
