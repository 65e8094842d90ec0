; EXPECT: invalid ill-formed
; WHY: Phi operands have the phi's type.
define void @f(i64 %l) {
entry:
  br label %join
join:
  %r = phi i32 [ %l, %entry ] ; <- here
  ret void
}
