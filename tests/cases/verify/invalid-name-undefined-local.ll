; EXPECT: invalid undefined-name
; WHY: Every local that is used has a definition.
define void @f(i32 %i) {
entry:
  %a = add i32 %i, %missing ; <- here
  ret void
}
