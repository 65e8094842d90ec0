; EXPECT: ub no-provenance
; WHY: 'freeze' Instruction: freezing a poison pointer gives one that cannot be dereferenced
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
entry:
  %a = alloca i32
  store i32 97, ptr %a
  %p = freeze ptr poison
  %v = load i32, ptr %p ; <- here
  ret i32 %v
}
