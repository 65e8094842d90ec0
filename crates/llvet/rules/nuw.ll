; EXPECT: ub nuw
define noundef i32 @main() {
  %difference = sub nuw i32 1, 2
  ; twin: %difference = sub nuw i32 2, 2
  ret i32 %difference ; <- here
}
