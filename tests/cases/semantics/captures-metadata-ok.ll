; EXPECT: exit 7
; FLAGS: --strict
; WHY: The copy may be read and is still based on the argument. The original, and a later store to the slot, are not bound.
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
  %three = load i32, ptr %copy
  store ptr %object, ptr @kept
  %free = load ptr, ptr @kept
  store i32 4, ptr %free
  %four = load i32, ptr %object
  %sum = add i32 %three, %four
  ret i32 %sum
}
