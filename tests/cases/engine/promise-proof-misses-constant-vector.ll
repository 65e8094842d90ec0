; RUN: run --strict %s
; EXPECT: ub
; WHY: A function marked memory(none) writes a global, which is UB however it came by the pointer (LangRef, Function Attributes, memory).
@a = global i32 0
@b = global i32 0

define void @touch(i32 %lane) memory(none) {
  %target = extractelement <2 x ptr> <ptr @a, ptr @b>, i32 %lane
  store i32 7, ptr %target
  ret void
}

define i32 @main() {
  call void @touch(i32 1)
  ret i32 0
}
