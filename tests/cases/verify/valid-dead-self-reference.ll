; EXPECT: valid
; WHY: In unreachable code an instruction may use its own result or a later one.
define void @f() {
entry:
  ret void
dead:
  %a = add i32 %a, 1
  %q = getelementptr i8, ptr %q, i64 1
  %m = mul i32 %n, 2
  %n = mul i32 %m, 2
  br label %dead
also_dead:
  ret void
}
