; EXPECT: ub nneg
define noundef i32 @main() {
  %wide = zext nneg i8 -1 to i32
  ; twin: %wide = zext nneg i8 0 to i32
  ret i32 %wide ; <- here
}
