; A defined program. LLVM 14's InstCombine takes the selects of @outside_window for a clamp, which keeps the value inside.

@inputs = global [4 x i16] [i16 -7, i16 40, i16 299, i16 1000]
@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i16 @outside_window(i16 %v, i16 %under, i16 %over) noinline {
  %within = icmp ult i16 %v, 300
  %beyond = xor i1 %within, true
  %minus = icmp slt i16 %v, 0
  %edge = select i1 %minus, i16 %under, i16 %over
  %r = select i1 %beyond, i16 %v, i16 %edge
  ret i16 %r
}

define i32 @main() {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %address = getelementptr [4 x i16], ptr @inputs, i64 0, i64 %i
  %input = load i16, ptr %address
  %output = call i16 @outside_window(i16 %input, i16 8, i16 66)
  %wide = sext i16 %output to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done

done:
  ret i32 0
}
