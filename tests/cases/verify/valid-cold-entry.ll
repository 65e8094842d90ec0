; EXPECT: valid
; WHY: Coldness belongs to functions and calls, so a cold call in the entry block is fine.
declare void @g() cold
define void @f() cold {
entry:
  call void @g() cold
  ret void
}
