; EXPECT: ub invalid-callee
@callback = global i8 0
; twin: define void @callback() { ret void }

define i32 @main() {
  call void @callback() ; <- here
  ret i32 0
}
