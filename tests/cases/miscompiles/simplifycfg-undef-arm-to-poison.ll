; RUN: run %s
; EXPECT: exit 47
; RUN: diff %s --opt 'opt-22 -passes=simplifycfg'
; NEEDS: opt-22
; EXPECT: miscompiled
; SYMPTOM: introduces-poison
; REPORT: llvm/llvm-project#189526
; An undef phi input is replaced by another input that is poison; masking with zero hides undef but not poison.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@input0 = global i64 0
@input1 = global i32 99

define i32 @route(i2 %way, i32 %n) noinline {
entry:
  %risky = shl i32 3, %n
  switch i2 %way, label %unknown [ i2 1, label %computed
                                   i2 2, label %fixed ]
unknown:
  br label %join
computed:
  br label %join
fixed:
  br label %join
join:
  %v = phi i32 [ undef, %unknown ], [ %risky, %computed ], [ 8, %fixed ]
  %w = zext i2 %way to i32
  %kept = mul i32 %v, %w
  %r = add i32 %kept, 47
  ret i32 %r
}

define i32 @main() {
  %wide0 = load volatile i64, ptr @input0
  %arg0 = trunc i64 %wide0 to i2
  %arg1 = load volatile i32, ptr @input1
  %got = call i32 @route(i2 %arg0, i32 %arg1)
  %code = urem i32 %got, 97
  ret i32 %code
}
