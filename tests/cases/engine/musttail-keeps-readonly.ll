; EXPECT: ub readonly
; WHY: The promises of @f bind it until the function that it hands over to returns.
define void @w(ptr %p) { store i32 1, ptr %p
 ret void }
define void @f(ptr readonly %p) { musttail call void @w(ptr %p)
 ret void }
define i32 @main() { %a = alloca i32
 call void @f(ptr %a)
 ret i32 0 }
