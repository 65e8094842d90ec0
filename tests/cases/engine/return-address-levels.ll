; RUN: run %s
; EXPECT: exit 0
; WHY: Level 1 of a callee is level 0 of its caller (LangRef, 'llvm.returnaddress' and 'llvm.frameaddress' Intrinsics).
define i1 @inner(ptr %return, ptr %frame) noinline "frame-pointer"="all" {
  %outer_return = call ptr @llvm.returnaddress(i32 1)
  %outer_frame = call ptr @llvm.frameaddress.p0(i32 1)
  %own_return = call ptr @llvm.returnaddress(i32 0)
  %own_frame = call ptr @llvm.frameaddress.p0(i32 0)
  %slot = call ptr @llvm.addressofreturnaddress.p0()
  %a = icmp ne ptr %outer_return, %return
  %b = icmp ne ptr %outer_frame, %frame
  %c = icmp eq ptr %own_return, %return
  %d = icmp uge ptr %own_frame, %slot
  %e = icmp uge ptr %slot, %frame
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %abcd = or i1 %ab, %cd
  %wrong = or i1 %abcd, %e
  ret i1 %wrong
}
define i1 @outer() noinline "frame-pointer"="all" {
  %return = call ptr @llvm.returnaddress(i32 0)
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %wrong = call i1 @inner(ptr %return, ptr %frame)
  ret i1 %wrong
}
define i32 @main() {
  %wrong = call i1 @outer()
  %status = zext i1 %wrong to i32
  ret i32 %status
}
