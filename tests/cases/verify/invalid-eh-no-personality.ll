; EXPECT: invalid eh-personality
; WHY: A function with a landingpad names a personality.
declare void @g()
define void @f() {
entry:
  invoke void @g() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  unreachable
ok:
  ret void
}
