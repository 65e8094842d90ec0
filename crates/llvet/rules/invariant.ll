; EXPECT: ub invariant
define i32 @main() {
  %object = alloca i32
  store i32 1, ptr %object
  %frozen = call ptr @llvm.invariant.start.p0(i64 4, ptr %object)
  ; twin:
  store i32 2, ptr %object ; <- here
  ret i32 0
}
