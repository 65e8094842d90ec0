; EXPECT: exit 1
; WHY: Each variable takes the attribute of its own kind.
@zero = global i32 0 #0
@one = global i32 1 #0
@fixed = constant i32 2 #0
@address = constant ptr @one #0
@__start_b = external global i8
@__start_d = external global i8
@__start_r = external global i8
@__start_l = external global i8
define i32 @main() {
  %b = icmp eq ptr @zero, @__start_b
  %d = icmp eq ptr @one, @__start_d
  %r = icmp eq ptr @fixed, @__start_r
  %l = icmp eq ptr @address, @__start_l
  %mutable = and i1 %b, %d
  %constant = and i1 %r, %l
  %all = and i1 %mutable, %constant
  %status = zext i1 %all to i32
  ret i32 %status
}
attributes #0 = { "bss-section"="b" "data-section"="d" "rodata-section"="r" "relro-section"="l" }
