; WHY: Nothing speculates a load in an `optnone` function, though its neighbours keep their leniency.
; EXPECT: ub use-after-free
declare ptr @malloc(i64)
declare void @free(ptr)

define void @optimised(ptr %block) {
  %speculated = load i32, ptr %block
  ret void
}

define i32 @main() noinline optnone {
  %block = call ptr @malloc(i64 4)
  call void @free(ptr %block)
  call void @optimised(ptr %block)
  %unused = load i32, ptr %block ; <- here
  ret i32 0
}
