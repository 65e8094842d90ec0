; EXPECT: ub invariant-group
; WHY: The pointer is defined outside the loop, so every iteration must store the same value.
define i32 @main() {
entry:
  %object = alloca i32
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store i32 %i, ptr %object, !invariant.group !{} ; <- here
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}
