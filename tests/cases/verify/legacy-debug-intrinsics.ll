; EXPECT: valid
; WHY: Variables are described by calls to llvm.dbg intrinsics.
; LLVM: 13 14
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)
define void @f(i32 %n, i32* %home) !dbg !4 {
  %slot = alloca i32
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !6, metadata !DIExpression()), !dbg !7
  call void @llvm.dbg.value(metadata i32 %n, metadata !8, metadata !DIExpression()), !dbg !7
  call void @llvm.dbg.addr(metadata i32* %home, metadata !8, metadata !DIExpression()), !dbg !7
  ret void, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "n", scope: !4, file: !1, line: 2, type: !5)
!7 = !DILocation(line: 2, column: 3, scope: !4)
!8 = !DILocalVariable(name: "m", scope: !4, type: !5)
