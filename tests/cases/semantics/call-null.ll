; EXPECT: ub invalid-callee
; WHY: 'call' Instruction: the callee must be a function, and null is none
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@table = constant [2 x ptr] [ptr null, ptr @f]

define i32 @f() {
  ret i32 65
}

define i32 @main() {
entry:
  %s = getelementptr ptr, ptr @table, i64 0
  %t = load ptr, ptr %s
  %v = call i32 %t() ; <- here
  ret i32 %v
}
