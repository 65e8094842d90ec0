; EXPECT: invalid ill-formed
; WHY: A function definition has at least one block.
define void @f() {
}
