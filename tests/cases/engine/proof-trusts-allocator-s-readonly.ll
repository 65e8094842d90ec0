; EXPECT: ub memory-effects
; WHY: Nothing holds an allocator to `readonly` on its block, so its caller's promise must be tracked.
define void @d(ptr allocptr readonly %p) allockind("free") memory(argmem: readwrite) { store i32 1, ptr %p
 ret void }
define void @f(ptr %p) memory(argmem: read) { call void @d(ptr %p)
 ret void }
define i32 @main() { %a = alloca i32
 call void @f(ptr %a)
 ret i32 0 }
