; EXPECT: ub nonnull
; WHY: @f returns null, although by a guaranteed tail call.
define ptr @id() { ret ptr null }
define nonnull noundef ptr @f() { %r = musttail call ptr @id()
 ret ptr %r }
define i32 @main() { %r = call ptr @f()
 ret i32 0 }
