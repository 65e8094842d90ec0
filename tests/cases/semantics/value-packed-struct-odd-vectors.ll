; EXPECT: exit 35
; WHY: a packed struct drops alignment gaps but gives each field its full allocation size
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%P = type <{ i8, <3 x i5>, <3 x i8>, <8 x i1>, i24, i8 }>
@g = global %P <{ i8 1, <3 x i5> <i5 4, i5 5, i5 6>, <3 x i8> <i8 7, i8 8, i8 9>, <8 x i1> <i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0>, i24 70000, i8 33 }>

define i32 @main() {
entry:
  %size = getelementptr %P, ptr null, i64 1
  %t1 = ptrtoint ptr %size to i64
  %is1 = icmp eq i64 %t1, 13
  br i1 %is1, label %next1, label %wrong1
next1:
  %f3 = getelementptr %P, ptr null, i64 0, i32 3
  %t2 = ptrtoint ptr %f3 to i64
  %is2 = icmp eq i64 %t2, 7
  br i1 %is2, label %next2, label %wrong2
next2:
  %b5 = getelementptr i8, ptr @g, i64 5
  %t3 = load i8, ptr %b5
  %is3 = icmp eq i8 %t3, 9
  br i1 %is3, label %next3, label %wrong3
next3:
  %b7 = getelementptr i8, ptr @g, i64 7
  %t4 = load i8, ptr %b7
  %is4 = icmp eq i8 %t4, 3
  br i1 %is4, label %next4, label %wrong4
next4:
  %s = load %P, ptr @g, align 1
  %o = extractvalue %P %s, 1
  %t5 = extractelement <3 x i5> %o, i32 2
  %is5 = icmp eq i5 %t5, 6
  br i1 %is5, label %next5, label %wrong5
next5:
  %t6 = extractvalue %P %s, 4
  %is6 = icmp eq i24 %t6, 70000
  br i1 %is6, label %next6, label %wrong6
next6:
  %v = extractvalue %P %s, 5
  %good = icmp eq i8 %v, 33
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
}
