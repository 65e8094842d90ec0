; EXPECT: unsupported
; WHY: C leaves open whether `pow` is inexact when its result is exact. The other flags can still be read.
declare double @pow(double, double)
declare i32 @fetestexcept(i32)

define i32 @main() {
  %eight = call double @pow(double 2.0, double 3.0)
  %overflow = call i32 @fetestexcept(i32 8)
  %inexact = call i32 @fetestexcept(i32 32) ; <- here
  ret i32 %inexact
}
