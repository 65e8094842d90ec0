; RUN: explore %s
; EXPECT: sampled
; WHY: Whether the sum is poison depends on the address.
@g = global i64 0
define i32 @main() {
  %s = alloca i128
  %t = alloca i64
  %a = ptrtoint ptr @g to i64
  %b = add nuw i64 %a, -1099511627776
  %k = sub i64 %b, %a
  %x = add i64 %k, 0
  %c = icmp eq i64 %x, 78187493520
  %r = zext i1 %c to i32
  ret i32 %r
}
