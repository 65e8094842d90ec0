; EXPECT: ub range
@digit = global i32 10
; twin: @digit = global i32 0

define noundef i32 @main() {
  %digit = load i32, ptr @digit, !range !{i32 0, i32 10}
  ret i32 %digit ; <- here
}
