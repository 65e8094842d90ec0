; EXPECT: ub nofpclass
define i1 @is_negative(double nofpclass(inf) %number) {
; twin: define i1 @is_negative(double nofpclass(nan) %number) {
  %negative = fcmp olt double %number, 0.0
  ret i1 %negative
}

define noundef i32 @main() {
  %negative = call i1 @is_negative(double 0x7FF0000000000000)
  %status = zext i1 %negative to i32
  ret i32 %status ; <- here
}
