; EXPECT: ub memory-effects
; WHY: The promises of @f bind it until the function that it hands over to returns.
define void @w(ptr %p) { store i32 1, ptr %p
 ret void }
define void @f(ptr %p) memory(none) { musttail call void @w(ptr %p)
 ret void }
define void @o(ptr %p) memory(none) { call void @f(ptr %p)
 ret void }
define i32 @main() { %a = alloca i32
 call void @o(ptr %a)
 ret i32 0 }
