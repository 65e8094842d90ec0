; EXPECT: valid
; WHY: Inline assembly may have several outputs and indirect operands.
define void @f(i32 %i, ptr %p) {
entry:
  %two = call { i32, i32 } asm sideeffect alignstack inteldialect "nop", "=r,=&r,0,~{memory}"(i32 %i)
  call void asm "", "=*m"(ptr elementtype(i32) %p)
  ret void
}
