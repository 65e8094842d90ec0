; RUN: explore %s
; EXPECT: sampled
; WHY: An address is compared with a number after a round trip.
@g = global i64 0
define i32 @main() {
  %s = alloca i128
  %t = alloca i64
  %a = ptrtoint ptr @g to i64
  %b = add i64 %a, 10000000
  %p = inttoptr i64 %b to ptr
  %q = getelementptr i8, ptr %p, i64 8
  %x = ptrtoint ptr %q to i64
  %c = icmp eq i64 %x, 78187493520
  %r = zext i1 %c to i32
  ret i32 %r
}
