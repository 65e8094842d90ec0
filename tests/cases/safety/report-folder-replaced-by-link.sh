# WHY: a program with `--dir box` must not send the report outside by putting a link in the place of its folder.
mkdir -p box/reports outside
cat > p.ll <<'IR'
@target = constant [11 x i8] c"../outside\00"
@name = constant [12 x i8] c"box/reports\00"
declare i32 @rmdir(ptr)
declare i32 @symlink(ptr, ptr)
define i32 @main() {
  call i32 @rmdir(ptr @name)
  call i32 @symlink(ptr @target, ptr @name)
  ret i32 0
}
IR
"$LLVET" run --dir box --report box/reports/r.json p.ll
[ $? = 2 ] && [ -L box/reports ] && [ -z "$(ls outside)" ]
