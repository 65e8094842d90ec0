; EXPECT: ub no-provenance
define i32 @main() {
  %object = alloca i32
  %address = ptrtoaddr ptr %object to i64
  ; twin: %address = ptrtoint ptr %object to i64
  %pointer = inttoptr i64 %address to ptr
  store i32 1, ptr %pointer ; <- here
  ret i32 0
}
