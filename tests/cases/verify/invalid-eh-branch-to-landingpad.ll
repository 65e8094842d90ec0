; EXPECT: invalid eh-pad
; WHY: A landingpad block is entered only by unwinding.
declare i32 @pers(...)
declare void @g()
define void @f() personality ptr @pers {
entry:
  invoke void @g() to label %ok unwind label %pad
ok:
  br label %pad ; <- here
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
exit:
  ret void
}
