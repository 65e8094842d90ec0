; EXPECT: warning
; WHY: A fragment lies inside its variable.
define void @f() !dbg !4 {
entry:
    #dbg_value(i16 0, !6, !DIExpression(DW_OP_LLVM_fragment, 24, 16), !7) ; <- here
  ret void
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
