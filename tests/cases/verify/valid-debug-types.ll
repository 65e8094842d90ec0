; EXPECT: valid
; WHY: Debug-info types may be recursive and take flags, enumerators and subranges.
!types = !{!10, !14, !16}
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
!10 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", scope: !DINamespace(name: "app", scope: null), size: 128, flags: DIFlagTypePassByValue | DIFlagNonTrivial, elements: !{!11, !13}, templateParams: !{!DITemplateTypeParameter(name: "T", type: !5)}, identifier: "node")
!11 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !10, baseType: !12, size: 64)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !10, size: 64)
!13 = !DIDerivedType(tag: DW_TAG_member, name: "bits", scope: !10, baseType: !5, size: 3, offset: 64, flags: DIFlagBitField, extraData: i64 64)
!14 = !DICompositeType(tag: DW_TAG_enumeration_type, baseType: !5, elements: !{!15})
!15 = !DIEnumerator(name: "max", value: 340282366920938463463374607431768211455, isUnsigned: true)
!16 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !{!DISubrange(count: -1, lowerBound: 0)})
