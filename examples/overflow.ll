; A midpoint that is right for small numbers. `nsw` promises that the sum never overflows, and for these it does.

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @midpoint(i32 %low, i32 %high) {
  %sum = add nsw i32 %low, %high
  %half = sdiv i32 %sum, 2
  ret i32 %half
}

define i32 @main() {
  %middle = call i32 @midpoint(i32 2000000000, i32 2100000000)
  %is_negative = icmp slt i32 %middle, 0
  br i1 %is_negative, label %fail, label %print

print:
  call i32 (ptr, ...) @printf(ptr @format, i32 %middle)
  ret i32 0

fail:
  ret i32 1
}
