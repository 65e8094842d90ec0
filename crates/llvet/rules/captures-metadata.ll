; EXPECT: ub captures-metadata
@kept = global ptr null

define i32 @main() {
  %object = alloca i32
  store ptr %object, ptr @kept, !captures !{!"address", !"read_provenance"}
  ; twin: store ptr %object, ptr @kept, !captures !{!"address", !"provenance"}
  %copy = load ptr, ptr @kept
  store i32 1, ptr %copy ; <- here
  ret i32 0
}
