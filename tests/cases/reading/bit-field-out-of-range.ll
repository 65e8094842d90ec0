; EXPECT: ub branch-condition
; WHY: A field that ends beyond the value is poison.
define i32 @main() {
  %bit = bitextract i1, b32 0, i32 32
  br i1 %bit, label %out, label %out ; <- here
out:
  ret i32 0
}
