; EXPECT: invalid eh-pad
; WHY: The unwind target of an invoke starts with an exception pad.
declare i32 @pers(...)
declare void @g()
define void @f() personality ptr @pers {
entry:
  invoke void @g() to label %ok unwind label %pad
pad:
  unreachable
ok:
  ret void
}
