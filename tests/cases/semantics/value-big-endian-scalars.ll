; EXPECT: exit 22
; WHY: on a big-endian target the most significant byte comes first, in stores and in initialisers
target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-unknown-linux-gnu"

@g = global { i16, i16, float } { i16 258, i16 772, float 1.0 }

define i32 @main() {
entry:
  %t1 = load i32, ptr @g
  %is1 = icmp eq i32 %t1, 16909060
  br i1 %is1, label %next1, label %wrong1
next1:
  %f = getelementptr i8, ptr @g, i64 4
  %t2 = load i8, ptr %f
  %is2 = icmp eq i8 %t2, 63
  br i1 %is2, label %next2, label %wrong2
next2:
  %a = alloca i128
  store i128 4759477275222530853130, ptr %a
  %p = getelementptr i8, ptr %a, i64 7
  %t3 = load i16, ptr %p, align 1
  %is3 = icmp eq i16 %t3, 515
  br i1 %is3, label %next3, label %wrong3
next3:
  store i24 658188, ptr %a
  %t4 = load i8, ptr %a
  %is4 = icmp eq i8 %t4, 10
  br i1 %is4, label %next4, label %wrong4
next4:
  %good = icmp eq i32 %t1, 16909060
  br i1 %good, label %pass, label %fail
pass:
  %out.m = urem i32 %t1, 97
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
}
