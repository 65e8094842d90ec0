; EXPECT: ub nounwind
declare i32 @__gxx_personality_v0(...)

define void @throw() nounwind personality ptr @__gxx_personality_v0 {
; twin: define void @throw() personality ptr @__gxx_personality_v0 {
  resume { ptr, i32 } zeroinitializer ; <- here
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @throw() to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret i32 0
}
