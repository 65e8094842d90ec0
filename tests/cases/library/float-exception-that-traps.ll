; EXPECT: unsupported
; WHY: No exception traps in llvet, so enabling one cannot be ignored.
declare i32 @feenableexcept(i32)

define i32 @main() {
  %old = call i32 @feenableexcept(i32 4) ; <- here
  ret i32 0
}
