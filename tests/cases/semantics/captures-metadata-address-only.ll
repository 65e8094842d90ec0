; EXPECT: ub captures-metadata
; WHY: The stored copy has only an address, and keeps that limit through a call that has promises of its own.
@kept = global ptr null

define i32 @read(ptr noalias %p) {
  %value = load i32, ptr %p ; <- here
  store i32 0, ptr %p
  ret i32 %value
}

define i32 @main() {
  %object = alloca i32
  store i32 1, ptr %object
  store ptr %object, ptr @kept, !captures !{!"address"}
  %copy = load ptr, ptr @kept
  %value = call i32 @read(ptr %copy)
  ret i32 %value
}
