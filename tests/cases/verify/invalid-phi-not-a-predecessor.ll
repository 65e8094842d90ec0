; EXPECT: invalid phi-entries
; WHY: Each block that a phi lists branches to the phi's block.
define void @f() {
entry:
  br label %mid
mid:
  br label %join
join:
  %r = phi i32 [ 1, %entry ] ; <- here
  ret void
}
