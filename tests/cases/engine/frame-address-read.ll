; RUN: run %s
; EXPECT: unsupported
; STDERR: native stack frame
; WHY: Natively this reads the return address. llvet has no native frames.
define i32 @main() {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  %address = ptrtoint ptr %frame to i64
  %above = add i64 %address, 8
  %slot = inttoptr i64 %above to ptr
  %return = load ptr, ptr %slot
  ret i32 0
}
