; EXPECT: invalid redefinition
; WHY: A function is either declared or defined in a module, never both.
declare void @f()
define void @f() {
  ret void
}
