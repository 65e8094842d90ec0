; EXPECT: ub writable
@limit = constant i32 10
; twin: @limit = global i32 10

define void @take(ptr writable dereferenceable(4) %pointer) {
  ret void
}

define i32 @main() {
  call void @take(ptr @limit) ; <- here
  ret i32 0
}
