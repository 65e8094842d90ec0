; EXPECT: valid
; WHY: The personality and the catch clauses are bitcast to i8*.
; LLVM: 13 14
declare i32 @pers(...)
@info = external constant i8*
declare void @g()
declare i32 @llvm.eh.typeid.for(i8*)
define i32 @f() personality i8* bitcast (i32 (...)* @pers to i8*) {
  invoke void @g() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { i8*, i32 } catch i8* bitcast (i8** @info to i8*)
  %id = call i32 @llvm.eh.typeid.for(i8* bitcast (i8** @info to i8*))
  ret i32 %id
}
