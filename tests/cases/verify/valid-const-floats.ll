; EXPECT: valid
; WHY: Each floating-point type has its own hexadecimal form, and float uses the bits of a double.
@half = global half 0xH3C00
@bfloat = global bfloat 0xR3F80
@float = global float 0x3FB99999A0000000
@double = global double 0x400921FB54442D18
@short = global double 0x1
@x87 = global x86_fp80 0xK3FFF8000000000000000
@quad = global fp128 0xL00000000000000003FFF000000000000
@pair = global ppc_fp128 0xM3FF00000000000000000000000000000
@special = global [3 x float] [float 0x7FF0000000000000, float 0x7FF8000000000000, float 0x7FF4000000000000]
@decimal = global [5 x double] [double -0.0, double 1., double +2.5e+10, double 1.0E-320, double 0.1]
