; EXPECT: ub invariant-group
define i32 @main() {
  %object = alloca i32
  store i32 1, ptr %object, !invariant.group !{}
  %fresh = call ptr @llvm.launder.invariant.group.p0(ptr %object)
  store i32 0, ptr %fresh, !invariant.group !{}
  %value = load i32, ptr %object, !invariant.group !{} ; <- here
  ; twin: %value = load i32, ptr %fresh, !invariant.group !{}
  ret i32 %value
}
