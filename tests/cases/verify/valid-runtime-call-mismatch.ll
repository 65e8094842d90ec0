; EXPECT: valid
; WHY: A call's type and convention need not match the callee's declaration.
declare fastcc i32 @g(i32)
@data = global i8 0
define void @f() {
entry:
  call void @g(double 1.0, ptr null)
  call void @data()
  call void null()
  ret void
}
