; RUN: explore %s
; EXPECT: sampled
; WHY: Seven bytes of an address are compared with a number.
@g = global i64 0
define i32 @main() {
  %s = alloca i128
  %t = alloca i64
  %a = ptrtoint ptr @g to i64
  store i64 %a, ptr %s
  store i8 0, ptr %s
  %x = load i64, ptr %s
  %c = icmp eq i64 %x, 78187493520
  %r = zext i1 %c to i32
  ret i32 %r
}
