; EXPECT: invalid ill-formed
; WHY: A call passes every fixed parameter of the function type it states.
declare i32 @log(ptr, ...)
define void @f() {
entry:
  %a = call i32 (ptr, ...) @log() ; <- here
  ret void
}
