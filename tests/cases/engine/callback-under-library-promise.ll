; EXPECT: ub readonly
; WHY: The attributes of a library function do not hold its callbacks.
declare ptr @bsearch(ptr readonly captures(none), ptr, i64, i64, ptr)
define i32 @c(ptr %a, ptr %b) { store i32 1, ptr %a
 ret i32 0 }
define void @f(ptr readonly %p, ptr %q) { call ptr @bsearch(ptr %p, ptr %q, i64 1, i64 4, ptr @c)
 ret void }
define i32 @main() { %a = alloca i32
 %b = alloca i32
 call void @f(ptr %a, ptr %b)
 ret i32 0 }
