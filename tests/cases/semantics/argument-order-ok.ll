; EXPECT: exit 0
; FLAGS: --strict
; WHY: Later allocations are cleared off or have served their own call, and a thunk passes its argument on.
define void @take(ptr inalloca(i32) %arguments) {
  ret void
}

define void @thunk(ptr inalloca(i32) %arguments) {
  musttail call void @take(ptr inalloca(i32) %arguments)
  ret void
}

define i32 @main() {
  %outer = alloca inalloca i32
  %saved = call ptr @llvm.stacksave.p0()
  %temporary = alloca i64
  call void @llvm.stackrestore.p0(ptr %saved)
  %inner = alloca inalloca i32
  call void @take(ptr inalloca(i32) %inner)
  call void @thunk(ptr inalloca(i32) %outer)
  ret i32 0
}
