; EXPECT: exit 0
; FLAGS: --max-memory 16M
; WHY: Finished calls must leave no record behind, whatever permission they leave their pointers.
@k = global ptr null
@o = global i32 0
define void @a(ptr noalias captures(address, read_provenance) %p) { store ptr %p, ptr @k
 ret void }
define void @b(ptr noalias %p) { store i32 0, ptr @o
 store i32 0, ptr %p
 ret void }
define void @f(ptr noalias %p) { e: br label %l
l: %i = phi i64 [0,%e],[%j,%l]
 call void @a(ptr %p)
 call void @b(ptr %p)
 store i32 0, ptr @o
 %j = add i64 %i, 1
 %c = icmp ult i64 %j, 450000
 br i1 %c, label %l, label %x
x: ret void }
define i32 @main() { %a = alloca i32
 call void @f(ptr %a)
 ret i32 0 }
