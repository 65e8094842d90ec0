; EXPECT: invalid ill-formed
; WHY: An instruction without a result cannot be given a name.
define void @f(i32 %i, ptr %p) {
entry:
  %a = store i32 %i, ptr %p ; <- here
  ret void
}
