; EXPECT: invalid undefined-name
; WHY: Every function that is called is declared or defined.
define void @f() {
entry:
  call void @missing() ; <- here
  ret void
}
