; EXPECT: ub callees
@handler = global ptr @stop

define void @start() {
  ret void
}

define void @stop() {
  ret void
}

define i32 @main() {
  %callee = load ptr, ptr @handler
  call void %callee(), !callees !{ptr @start} ; <- here
  ; twin: call void %callee(), !callees !{ptr @start, ptr @stop}
  ret i32 0
}
