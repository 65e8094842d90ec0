; EXPECT: ub nocreateundeforpoison
; WHY: The call promises it, and one member of the result was never written.
define {i32, i32} @pair(i32 %x) {
  %pair = insertvalue {i32, i32} undef, i32 %x, 0
  ret {i32, i32} %pair ; <- here
}

define i32 @main() {
  %fine = call {i32, i32} @pair(i32 1)
  %pair = call {i32, i32} @pair(i32 1) nocreateundeforpoison
  ret i32 0
}
