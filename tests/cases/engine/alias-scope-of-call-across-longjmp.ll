; EXPECT: ub alias-scope
; WHY: longjmp runs the entry block again, so %p then points to what the call wrote.
@jb = global [200 x i8] zeroinitializer, align 16
@x = global i32 0
@y = global i32 0
@cur = global ptr @x
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
define void @w() { store i32 1, ptr @y
 ret void }
define i32 @main() {
 call void @llvm.experimental.noalias.scope.decl(metadata !2)
 %r = call i32 @_setjmp(ptr @jb)
 %p = load ptr, ptr @cur
 %c = icmp eq i32 %r, 0
 br i1 %c, label %a, label %b
a:
 call void @w(), !noalias !2
 store ptr @y, ptr @cur
 call void @longjmp(ptr @jb, i32 1)
 unreachable
b:
 store i32 0, ptr %p, !alias.scope !2
 ret i32 0 }
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
