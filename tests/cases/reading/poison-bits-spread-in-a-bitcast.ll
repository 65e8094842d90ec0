; EXPECT: ub branch-condition
; WHY: An integer with one poison bit is poison.
define i32 @main() {
  %spoilt = bitinsert b16 0, i8 poison, i32 8
  %number = bitcast b16 %spoilt to i16
  %low = trunc i16 %number to i1
  br i1 %low, label %out, label %out ; <- here
out:
  ret i32 0
}
