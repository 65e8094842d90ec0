; EXPECT: exit 26
; WHY: empty structs and arrays take no space, can be loaded, stored and passed, and still carry alignment
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%Z = type { i8, {}, [0 x i64], i8 }
@none = global {} zeroinitializer

define {} @pass({} %e, [0 x i32] %a) {
  ret {} %e
}

define i32 @main() {
entry:
  %e = load {}, ptr @none
  %r = call {} @pass({} %e, [0 x i32] zeroinitializer)
  %slot = alloca {}
  store {} %r, ptr %slot
  %f3 = getelementptr %Z, ptr null, i64 0, i32 3
  %t1 = ptrtoint ptr %f3 to i64
  %is1 = icmp eq i64 %t1, 8
  br i1 %is1, label %next1, label %wrong1
next1:
  %a = alloca [4 x i32]
  %far = getelementptr inbounds {}, ptr %a, i64 1000000
  %t2 = icmp eq ptr %far, %a
  %is2 = icmp eq i1 %t2, true
  br i1 %is2, label %next2, label %wrong2
next2:
  %flex = getelementptr inbounds { i32, [0 x i32] }, ptr %a, i64 0, i32 1, i64 2
  store i32 26, ptr %flex
  %last = getelementptr i32, ptr %a, i64 3
  %v = load i32, ptr %last
  ret i32 %v
wrong1:
  ret i32 101
wrong2:
  ret i32 102
}
