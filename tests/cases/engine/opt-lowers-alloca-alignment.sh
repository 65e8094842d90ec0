# WHY: LangRef ('alloca' Instruction) leaves a missing alignment to the target, and LLVM 22 and `llvet run` both take the preferred one, 8 here, so merging two such slots may not lower it to 4.
set -u
cat > before.ll <<'IR'
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define i32 @main() {
  %first = alloca { i32, i32 }
  %second = alloca { i32, i32 }
  store i64 5, ptr %first, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 8, i1 false)
  %low = load i32, ptr %second, align 4
  ret i32 %low
}
IR
"$LLVET" opt before.ll --passes memcpy -o after.ll || exit 1
"$LLVET" run --strict after.ll
[ $? -eq 5 ]
