; EXPECT: invalid ill-formed
; WHY: Unnamed values are numbered in rising order, and an unnamed entry block takes a number too.
define void @f(i32 %0) {
  %1 = add i32 %0, 1 ; <- here
  ret void
}
