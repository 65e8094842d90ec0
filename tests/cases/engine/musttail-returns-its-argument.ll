; EXPECT: exit 0
; WHY: Both functions may return their argument.
define ptr @id(ptr captures(ret: address, provenance) %p) { ret ptr %p }
define ptr @f(ptr captures(ret: address, provenance) %p) { %r = musttail call ptr @id(ptr %p)
 ret ptr %r }
define i32 @main() { %a = alloca i32
 %r = call ptr @f(ptr %a)
 store i32 0, ptr %r
 ret i32 0 }
