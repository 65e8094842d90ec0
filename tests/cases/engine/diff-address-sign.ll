; NEEDS: opt-22 llc-22
; RUN: diff %s
; EXPECT: undecided
; WHY: The result depends on where the slot lies, so llc is not to blame.
target triple = "x86_64-pc-linux-gnu"
define i32 @main() {
  %slot = alloca i64
  %a = ptrtoint ptr %slot to i64
  %b = sub i64 %a, 1099511627776
  %z = icmp slt i64 %b, 0
  %r = zext i1 %z to i32
  ret i32 %r
}
