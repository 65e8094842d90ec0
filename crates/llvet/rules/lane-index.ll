; EXPECT: ub lane-index
define noundef i32 @main() {
  %lane = extractelement <2 x i32> zeroinitializer, i32 2
  ; twin: %lane = extractelement <2 x i32> zeroinitializer, i32 1
  ret i32 %lane ; <- here
}
