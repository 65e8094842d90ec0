; EXPECT: valid
; WHY: A function header may carry a convention, a collector, prefix and prologue data and a personality.
declare i32 @pers(...)
declare cc 10 void @numbered()
declare preserve_mostcc void @named() addrspace(1)
declare !note !0 void @annotated()
define internal fastcc noundef zeroext i8 @f(i8 signext %n) unnamed_addr #0 align 32 gc "shadow-stack" prefix i32 7 prologue i8 144 personality ptr @pers !note !0 {
  ret i8 %n
}
attributes #0 = { nounwind uwtable(sync) alignstack=16 "key"="value" "bare" }
!0 = !{}
