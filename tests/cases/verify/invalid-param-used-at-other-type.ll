; EXPECT: invalid ill-formed
; WHY: A parameter is used at the type the signature gives it.
define i64 @f(i32 %n) {
  ret i64 %n
}
