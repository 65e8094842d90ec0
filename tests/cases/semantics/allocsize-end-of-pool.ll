; EXPECT: ub allocsize
; WHY: Four bytes are left at the result, and the last call asks for five. Nothing else uses the size after the call.
@pool = global [16 x i8] zeroinitializer

define ptr @last(i32 %size) allocsize(0) {
  %is_huge = icmp ugt i32 %size, 100
  %block = select i1 %is_huge, ptr null, ptr getelementptr (i8, ptr @pool, i64 12)
  ret ptr %block
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %size = mul i32 %i, 1
  %block = call ptr @last(i32 %size) ; <- here
  %more = icmp ult i32 %i, 5
  br i1 %more, label %loop, label %end
end:
  %none = call ptr @last(i32 1000)
  ret i32 0
}
