# WHY: a line is quoted from beside the input, or on the word of a checksum, but not through a link that leads away.
mkdir work inputs elsewhere; echo 'quoted();' | tee inputs/a.c > elsewhere/a.c; ln -s ../elsewhere/a.c work/link.c
cd work
# `quotes FILE [MORE FIELDS]`
quotes() {
  cat > ../inputs/p.ll <<IR
define i32 @main() !dbg !3 {
  unreachable, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "$1", directory: "$PWD"$2)
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, column: 1, scope: !3)
IR
  "$LLVET" run ../inputs/p.ll 2> err
  [ $? = 120 ] || exit 1
  grep -q quoted err
}
right=', checksumkind: CSK_MD5, checksum: "c29da29ef92ea050fffed11c65e8ab9e"'
wrong=', checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000"'
quotes ../inputs/a.c && quotes ../elsewhere/a.c "$right" && ! quotes ../elsewhere/a.c "$wrong" && ! quotes link.c
