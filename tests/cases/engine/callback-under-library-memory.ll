; EXPECT: ub memory-effects
; WHY: The attributes of a library function do not hold its callbacks.
@n = global i32 0
declare ptr @bsearch(ptr, ptr, i64, i64, ptr) memory(read)
define i32 @c(ptr %a, ptr %b) { store i32 1, ptr @n
 ret i32 0 }
define void @f(ptr %p) memory(read) { call ptr @bsearch(ptr %p, ptr %p, i64 1, i64 4, ptr @c)
 ret void }
define i32 @main() { %a = alloca i32
 call void @f(ptr %a)
 ret i32 0 }
