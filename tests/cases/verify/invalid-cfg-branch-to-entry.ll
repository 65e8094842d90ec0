; EXPECT: invalid entry-predecessor
; WHY: No branch may target the entry block.
define void @f() {
entry:
  br label %body
body:
  br label %entry ; <- here
}
