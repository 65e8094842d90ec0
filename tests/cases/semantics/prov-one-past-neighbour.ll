; EXPECT: ub out-of-bounds
; WHY: Pointer Aliasing Rules: the end pointer of one object cannot reach the next, whether or not the addresses are equal
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@x = global i32 1
@y = global i32 2

define i32 @main() {
entry:
  %end = getelementptr inbounds i32, ptr @x, i64 1
  %same = icmp eq ptr %end, @y
  %p = select i1 %same, ptr %end, ptr %end
  store i32 89, ptr %p ; <- here
  %v = load i32, ptr @y
  ret i32 %v
}
