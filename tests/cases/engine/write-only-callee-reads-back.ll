; EXPECT: ub noundef
; WHY: memory(write) lets @c read back what it wrote by another pointer, but `writeonly` on @f makes that poison.
@g = global i32 0
define i32 @c(ptr captures(none) %p) memory(write) { store i32 1, ptr @g
 %v = load i32, ptr %p
 ret i32 %v }
define i32 @f(ptr writeonly %p) { %v = call i32 @c(ptr %p)
 ret i32 %v }
define noundef i32 @main() { %v = call i32 @f(ptr @g)
 ret i32 %v }
