; RUN: explore %s
; EXPECT: sampled
; WHY: Whether the difference wraps depends on the address.
@g = global i64 0
define i32 @main() {
  %s = alloca i128
  %t = alloca i64
  %a = ptrtoint ptr @g to i64
  %b = sub i64 %a, 1099511627776
  %z = icmp ult i64 %b, %a
  %x = zext i1 %z to i64
  %r = trunc i64 %x to i32
  ret i32 %r
}
