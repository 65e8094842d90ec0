; RUN: explore %s
; EXPECT: sampled
; WHY: The library compares an address with a number.
@g = global i64 0
declare i32 @memcmp(ptr,ptr,i64)
define i32 @main() {
  %s = alloca i128
  %t = alloca i64
  %a = ptrtoint ptr @g to i64
  store i64 %a, ptr %s
  store i64 78187493520, ptr %t
  %y = call i32 @memcmp(ptr %s, ptr %t, i64 8)
  %z = icmp eq i32 %y, 0
  %x = zext i1 %z to i64
  %r = trunc i64 %x to i32
  ret i32 %r
}
