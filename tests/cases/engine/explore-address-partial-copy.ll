; RUN: explore %s
; EXPECT: sampled
; WHY: memcpy takes the upper half of an address.
target triple = "x86_64-pc-linux-gnu"
define i32 @main() {
  %s = alloca i64
  %t = alloca i32
  %a = ptrtoint ptr %s to i64
  %b = add i64 %a, 1
  store i64 %b, ptr %s
  %h = getelementptr i8, ptr %s, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %h, i64 4, i1 false)
  %x = load i32, ptr %t
  %c = icmp ugt i32 %x, 1000
  %r = zext i1 %c to i32
  ret i32 %r
}
