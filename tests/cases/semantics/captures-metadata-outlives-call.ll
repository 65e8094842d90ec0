; EXPECT: ub captures-metadata
; WHY: The limit on the stored copy stays once the promises of the call that stored it have ended.
@kept = global ptr null

define void @keep(ptr noalias %p) {
  store ptr %p, ptr @kept, !captures !{!"address", !"read_provenance"}
  store i32 3, ptr %p
  %copy = load ptr, ptr @kept
  %value = load i32, ptr %copy
  ret void
}

define i32 @main() {
  %object = alloca i32
  call void @keep(ptr %object)
  %copy = load ptr, ptr @kept
  store i32 1, ptr %copy ; <- here
  ret i32 0
}
