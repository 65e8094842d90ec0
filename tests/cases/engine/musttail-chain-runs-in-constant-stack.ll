; EXPECT: exit 7
; FLAGS: --max-frames 8
; WHY: Only the first frame of a chain stays for its promises, and `captures` in the middle of one ends no pointer early.
define i32 @step(ptr noalias captures(none) %p, ptr %q, i32 %n) {
  store i32 %n, ptr %q
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %m = sub i32 %n, 1
  %r = musttail call i32 @step(ptr %p, ptr %q, i32 %m)
  ret i32 %r
end:
  store ptr %p, ptr @seen
  %v = load i32, ptr %p
  ret i32 %v
}
@seen = global ptr null
define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  store i32 7, ptr %a
  %r = call i32 @step(ptr %a, ptr %b, i32 1000)
  ret i32 %r
}
