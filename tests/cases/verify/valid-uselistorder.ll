; EXPECT: valid
; WHY: Use-list order directives may close a function body.
define i32 @f(i32 %n) {
  %a = add i32 %n, 1
  %b = add i32 %n, %a
  ret i32 %b
  uselistorder i32 %n, { 1, 0 }
}
