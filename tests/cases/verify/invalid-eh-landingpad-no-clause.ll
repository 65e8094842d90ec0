; EXPECT: invalid eh-pad
; WHY: A landingpad has a clause or is a cleanup.
declare i32 @pers(...)
declare void @g()
define void @f() personality ptr @pers {
entry:
  invoke void @g() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } ; <- here
  resume { ptr, i32 } %e
ok:
  ret void
}
