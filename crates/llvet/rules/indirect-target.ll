; EXPECT: ub indirect-target
define i32 @main() {
  indirectbr ptr blockaddress(@main, %second), [label %first] ; <- here
  ; twin: indirectbr ptr blockaddress(@main, %second), [label %first, label %second]
first:
  br label %second
second:
  ret i32 0
}
