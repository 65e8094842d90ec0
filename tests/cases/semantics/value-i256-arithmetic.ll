; EXPECT: exit 37
; WHY: multi-word multiplication, division, shifts and a trip through memory
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare i256 @llvm.ctlz.i256(i256, i1)

define i32 @main() {
entry:
  %t1 = shl i256 1, 200
  %is1 = icmp eq i256 %t1, 1606938044258990275541962092341162602522202993782792835301376
  br i1 %is1, label %next1, label %wrong1
next1:
  %t2 = sub i256 %t1, 12345
  %is2 = icmp eq i256 %t2, 1606938044258990275541962092341162602522202993782792835289031
  br i1 %is2, label %next2, label %wrong2
next2:
  %t3 = mul i256 %t2, %t2
  %is3 = icmp eq i256 %t3, -39675300312754469903131044059903304656273191916497155103438574415
  br i1 %is3, label %next3, label %wrong3
next3:
  %d = lshr i256 %t2, 70
  %t4 = urem i256 %t3, %d
  %is4 = icmp eq i256 %t4, 85070591730205467058728138973012913329
  br i1 %is4, label %next4, label %wrong4
next4:
  %neg = sub i256 0, %t2
  %t5 = sdiv i256 %neg, 1000000007
  %is5 = icmp eq i256 %t5, -1606938033010424044468993781058206135114760047979472
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = call i256 @llvm.ctlz.i256(i256 %t2, i1 true)
  %is6 = icmp eq i256 %t6, 56
  br i1 %is6, label %next6, label %wrong6
next6:
  %a = alloca i256
  store i256 %t1, ptr %a
  %p = getelementptr i8, ptr %a, i64 25
  %t7 = load i8, ptr %p
  %is7 = icmp eq i8 %t7, 1
  br i1 %is7, label %next7, label %wrong7
next7:
  %good = icmp eq i256 %t3, -39675300312754469903131044059903304656273191916497155103438574415
  br i1 %good, label %pass, label %fail
pass:
  %out.w = urem i256 %t3, 97
  %out.m = trunc i256 %out.w to i32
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
}
