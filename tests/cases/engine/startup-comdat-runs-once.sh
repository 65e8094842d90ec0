# WHY: A constructor is discarded with the comdat of its associated data, and so is an entry of `.init_array` in that comdat (LangRef, Comdats).
cat > one.ll <<'IR'
$once = comdat any
@once = linkonce_odr global i32 0, comdat
@key = internal global i8 0, comdat($once)
@hook = internal global ptr @count, section ".init_array", comdat($once)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @count, ptr @key }]
define internal void @count() comdat($once) {
  %old = atomicrmw add ptr @once, i32 1 monotonic
  ret void
}
IR
cp one.ll two.ll
cat >> two.ll <<'IR'
define i32 @main() {
  %count = load i32, ptr @once
  ret i32 %count
}
IR
"$LLVET" run one.ll two.ll
[ $? = 2 ]
