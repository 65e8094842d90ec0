; RUN: explore %s
; EXPECT: sampled
; WHY: Whether the argument is in range depends on the address.
@g = global i64 0
define i64 @id(i64 %a) {
  ret i64 %a
}
define i32 @main() {
  %s = alloca i128
  %t = alloca i64
  %a = ptrtoint ptr @g to i64
  %k = call i64 @id(i64 noundef range(i64 0, 1099511627776) %a)
  %x = add i64 0, 0
  %c = icmp eq i64 %x, 78187493520
  %r = zext i1 %c to i32
  ret i32 %r
}
