; EXPECT: invalid attribute-conflict
; WHY: optnone requires noinline.
define void @f() optnone { ; <- here
  ret void
}
