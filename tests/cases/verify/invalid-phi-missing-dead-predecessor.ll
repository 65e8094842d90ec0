; EXPECT: invalid phi-entries
; WHY: A phi has an entry even for a predecessor that is unreachable.
define void @f() {
entry:
  br label %join
dead:
  br label %join
join:
  %r = phi i32 [ 1, %entry ] ; <- here
  ret void
}
