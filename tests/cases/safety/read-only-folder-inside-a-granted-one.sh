# WHY: the innermost granted folder decides, and no second name makes one of its files writable.
mkdir -p box/data; echo precious > box/data/file
cat > p.ll <<'IR'
@file = constant [14 x i8] c"box/data/file\00"
@other = constant [10 x i8] c"box/other\00"
@data = constant [9 x i8] c"box/data\00"
declare i32 @link(ptr, ptr)
declare i32 @rename(ptr, ptr)
declare i32 @creat(ptr, i32)
define i32 @main() {
  call i32 @creat(ptr @file, i32 420)
  call i32 @link(ptr @file, ptr @other)
  call i32 @rename(ptr @file, ptr @other)
  call i32 @rename(ptr @data, ptr @other)
  call i32 @creat(ptr @other, i32 420)
  ret i32 0
}
IR
"$LLVET" run --dir box --read-dir box/data p.ll && [ "$(cat box/data/file)" = precious ] && [ -f box/other ]
