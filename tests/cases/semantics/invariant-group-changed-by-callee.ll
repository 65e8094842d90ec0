; EXPECT: ub invariant-group
; WHY: A step of zero is the same pointer, so the load must see what the store wrote.
define void @change(ptr %p) {
  store i8 7, ptr %p
  ret void
}

define i32 @main() {
  %object = alloca [2 x i8]
  store i8 42, ptr %object, !invariant.group !{}
  call void @change(ptr %object)
  br label %later
later:
  %same = getelementptr [2 x i8], ptr %object, i64 0, i64 0
  %value = load i8, ptr %same, !invariant.group !{} ; <- here
  ret i32 0
}
