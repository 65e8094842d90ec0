; EXPECT: invalid ill-formed
; WHY: A compile unit is a distinct node.
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = !DICompileUnit(language: DW_LANG_C11, file: !1) ; <- here
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
