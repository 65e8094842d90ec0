; EXPECT: exit 53
; WHY: each atomicrmw operation and both outcomes of cmpxchg on one thread
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global i8 12
@f = global float 1.5

define i32 @main() {
entry:
  %t1 = atomicrmw nand ptr @g, i8 10 seq_cst
  %is1 = icmp eq i8 %t1, 12
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = atomicrmw max ptr @g, i8 3 acquire
  %is2 = icmp eq i8 %t2, -9
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = atomicrmw umax ptr @g, i8 -2 release
  %is3 = icmp eq i8 %t3, 3
  br i1 %is3, label %next3, label %wrong3
next3:
  %t4 = atomicrmw uinc_wrap ptr @g, i8 7 monotonic
  %is4 = icmp eq i8 %t4, -2
  br i1 %is4, label %next4, label %wrong4
next4:
  %t5 = atomicrmw udec_wrap ptr @g, i8 7 monotonic
  %is5 = icmp eq i8 %t5, 0
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = atomicrmw usub_cond ptr @g, i8 9 monotonic
  %is6 = icmp eq i8 %t6, 7
  br i1 %is6, label %next6, label %wrong6
next6:
  %t7 = atomicrmw usub_sat ptr @g, i8 9 monotonic
  %is7 = icmp eq i8 %t7, 7
  br i1 %is7, label %next7, label %wrong7
next7:
  fence seq_cst
  %miss = cmpxchg ptr @g, i8 1, i8 2 seq_cst monotonic
  %t8 = extractvalue { i8, i1 } %miss, 1
  %is8 = icmp eq i1 %t8, false
  br i1 %is8, label %next8, label %wrong8
next8:
  %hit = cmpxchg ptr @g, i8 0, i8 51 seq_cst monotonic
  %t9 = extractvalue { i8, i1 } %hit, 1
  %is9 = icmp eq i1 %t9, true
  br i1 %is9, label %next9, label %wrong9
next9:
  %old = atomicrmw fadd ptr @f, float 2.5 seq_cst
  %t10 = load float, ptr @f
  %t10.bits = bitcast float %t10 to i32
  %is10 = icmp eq i32 %t10.bits, 1082130432
  br i1 %is10, label %next10, label %wrong10
next10:
  %v = atomicrmw xchg ptr @g, i8 0 seq_cst
  %good = icmp eq i8 %v, 51
  br i1 %good, label %pass, label %fail
pass:
  %out.w = zext i8 %v to i32
  %out.m = urem i32 %out.w, 97
  %out = add i32 %out.m, 2
  ret i32 %out
fail:
  ret i32 100
wrong1:
  ret i32 101
wrong2:
  ret i32 102
wrong3:
  ret i32 103
wrong4:
  ret i32 104
wrong5:
  ret i32 105
wrong6:
  ret i32 106
wrong7:
  ret i32 107
wrong8:
  ret i32 108
wrong9:
  ret i32 109
wrong10:
  ret i32 110
}
