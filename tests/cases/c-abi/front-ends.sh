# WHY: Only a call between two front ends matches by the C ABI, and linking must not lose which wrote what.
set -e
status() { "$LLVET" run "$@" 2> err && echo 0 || echo $?; }
cat > unnamed.ll <<'IR'
declare i32 @checked({ i64, i64 })
define i32 @main() {
  %r = call i32 @checked({ i64, i64 } { i64 0, i64 7 })
  ret i32 %r
}
IR
with_ident() { cat unnamed.ll; echo "!llvm.ident = !{!0} !0 = !{!\"$1\"}"; }
with_ident 'rustc version 1.95.0' > rustc.ll
with_ident 'clang version 17.0.6' > older-clang.ll

[ "$(status unnamed.ll clang.ll)" = 7 ]
[ "$(status older-clang.ll clang.ll)" = 120 ]
grep -q call-signature err

"$LLVET" link rustc.ll clang.ll -o linked.ll
[ "$(status linked.ll)" = 7 ]
echo 'define void @more() { ret void } !llvm.ident = !{!0} !0 = !{!"zig 0.15.1"}' > third.ll
[ "$(status linked.ll third.ll)" = 7 ]

# As llvm-link leaves it.
sed 's/"llvet-front-end"="clang"/"stack-protector-buffer-size"="8"/; s/"llvet-front-end"="rustc"/nounwind/' linked.ll > merged.ll
[ "$(status merged.ll)" = 7 ]

{ echo 'target triple = "riscv64-linux-gnu"'; cat rustc.ll; } > riscv.ll
[ "$(status riscv.ll clang.ll)" = 121 ]
