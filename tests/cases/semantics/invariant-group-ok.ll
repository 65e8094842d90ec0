; EXPECT: exit 9
; FLAGS: --strict
; WHY: The group is tied to one SSA value: each run of a launder or a phi, a call's result and a stripped pointer are others.
define ptr @same(ptr %p) {
  ret ptr %p
}

define i32 @main() {
entry:
  %object = alloca i32
  %unwritten = load i32, ptr %object, !invariant.group !{}
  store i32 5, ptr %object, !invariant.group !{}
  store i32 6, ptr %object
  store i32 5, ptr %object
  %low = load i8, ptr %object, !invariant.group !{}
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %joined = phi ptr [%object, %entry], [%object, %latch]
  br label %body
body:
  %fresh = call ptr @llvm.launder.invariant.group.p0(ptr %object)
  store i32 %i, ptr %fresh, !invariant.group !{}
  %seen = load i32, ptr %joined, !invariant.group !{}
  %next = add i32 %seen, 1
  br label %latch
latch:
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  %stripped = call ptr @llvm.strip.invariant.group.p0(ptr %object)
  store i32 8, ptr %stripped, !invariant.group !{}
  store i32 9, ptr %stripped, !invariant.group !{}
  %other = call ptr @same(ptr %object)
  %value = load i32, ptr %other, !invariant.group !{}
  ret i32 %value
}
