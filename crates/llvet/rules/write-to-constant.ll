; EXPECT: ub write-to-constant
@limit = constant i32 10
; twin: @limit = global i32 10

define i32 @main() {
  store i32 11, ptr @limit ; <- here
  ret i32 0
}
