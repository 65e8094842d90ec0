; ModuleID = 'llvm-22.bc'
source_filename = "sample.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%"struct.shapes::Row" = type { [3 x i16], i8 }
%"struct.shapes::Wide" = type { [4 x i64] }
%"struct.shapes::Square" = type { %"struct.shapes::Shape", double }
%"struct.shapes::Shape" = type { ptr }

$_ZN6shapes5ShapeD2Ev = comdat any

$_ZN6shapes6SquareD0Ev = comdat any

$_ZNK6shapes6Square4areaEv = comdat any

$_ZTW3row = comdat any

$_ZTVN6shapes6SquareE = comdat any

$_ZTIN6shapes6SquareE = comdat any

$_ZTSN6shapes6SquareE = comdat any

$_ZTIN6shapes5ShapeE = comdat any

$_ZTSN6shapes5ShapeE = comdat any

@row = dso_local thread_local global %"struct.shapes::Row" { [3 x i16] [i16 1, i16 2, i16 3], i8 4 }, align 4, !dbg !0
@precise = dso_local global x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD, align 16, !dbg !12
@huge = dso_local local_unnamed_addr global i128 -3541774862152233910272, align 16, !dbg !15
@_ZZ5countPiN6shapes4SideEDv4_iE7targets = internal unnamed_addr constant [2 x ptr] [ptr blockaddress(@_Z5countPiN6shapes4SideEDv4_i, %add), ptr blockaddress(@_Z5countPiN6shapes4SideEDv4_i, %done)], align 16, !dbg !18
@constinit = private unnamed_addr constant [4 x i64] [i64 1, i64 2, i64 3, i64 4], align 8
@_ZL5words.rel = internal unnamed_addr constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @.str to i64), i64 ptrtoint (ptr @_ZL5words.rel to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @.str.1, i64 1) to i64), i64 ptrtoint (ptr @_ZL5words.rel to i64)) to i32)], align 4
@_ZTIi = external constant ptr
@.str = private unnamed_addr constant [4 x i8] c"one\00", align 1, !dbg !72
@.str.1 = private unnamed_addr constant [4 x i8] c"two\00", align 1, !dbg !77
@_ZTVN6shapes6SquareE = linkonce_odr dso_local unnamed_addr constant { [5 x ptr] } { [5 x ptr] [ptr null, ptr @_ZTIN6shapes6SquareE, ptr @_ZN6shapes5ShapeD2Ev, ptr @_ZN6shapes6SquareD0Ev, ptr @_ZNK6shapes6Square4areaEv] }, comdat, align 8, !dbg !84
@_ZTIN6shapes6SquareE = linkonce_odr dso_local constant { ptr, ptr, ptr } { ptr getelementptr inbounds (ptr, ptr @_ZTVN10__cxxabiv120__si_class_type_infoE, i64 2), ptr @_ZTSN6shapes6SquareE, ptr @_ZTIN6shapes5ShapeE }, comdat, align 8
@_ZTVN10__cxxabiv120__si_class_type_infoE = external global [0 x ptr]
@_ZTSN6shapes6SquareE = linkonce_odr dso_local constant [17 x i8] c"N6shapes6SquareE\00", comdat, align 1
@_ZTIN6shapes5ShapeE = linkonce_odr dso_local constant { ptr, ptr } { ptr getelementptr inbounds (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i64 2), ptr @_ZTSN6shapes5ShapeE }, comdat, align 8
@_ZTVN10__cxxabiv117__class_type_infoE = external global [0 x ptr]
@_ZTSN6shapes5ShapeE = linkonce_odr dso_local constant [16 x i8] c"N6shapes5ShapeE\00", comdat, align 1

@other_name = dso_local alias x86_fp80, ptr @precise

; Function Attrs: mustprogress uwtable
define dso_local noundef i32 @_Z5countPiN6shapes4SideEDv4_i(ptr noundef captures(none) %total, i64 noundef %side, <4 x i32> noundef %lanes) local_unnamed_addr #0 personality ptr @__gxx_personality_v0 !dbg !20 {
entry:
  %expected = alloca i32, align 4, !DIAssignID !116
    #dbg_assign(i1 poison, !33, !DIExpression(), !116, ptr %expected, !DIExpression(), !117)
  %agg.tmp = alloca %"struct.shapes::Wide", align 8
  %square = alloca %"struct.shapes::Square", align 8, !DIAssignID !118
    #dbg_assign(i1 poison, !38, !DIExpression(), !118, ptr %square, !DIExpression(), !119)
    #dbg_value(ptr %total, !30, !DIExpression(), !117)
    #dbg_value(i64 %side, !31, !DIExpression(), !117)
    #dbg_value(<4 x i32> %lanes, !32, !DIExpression(), !117)
  store i32 0, ptr %expected, align 4, !dbg !120, !tbaa !112, !DIAssignID !121
    #dbg_assign(i32 0, !33, !DIExpression(), !121, ptr %expected, !DIExpression(), !117)
  call void asm "incl $0", "=*m,*m,~{dirflag},~{fpsr},~{flags}"(ptr nonnull elementtype(i32) %expected, ptr nonnull elementtype(i32) %expected) #9, !dbg !122, !srcloc !123
  %cmp = icmp eq i64 %side, -1, !dbg !124
  %idxprom = zext i1 %cmp to i64, !dbg !125
  %arrayidx = getelementptr inbounds nuw ptr, ptr @_ZZ5countPiN6shapes4SideEDv4_iE7targets, i64 %idxprom, !dbg !125
  %0 = load ptr, ptr %arrayidx, align 8, !dbg !125, !tbaa !126
  indirectbr ptr %0, [label %add, label %done]

add:                                              ; preds = %entry
    #dbg_label(!34, !128)
  %1 = load i32, ptr %expected, align 4, !dbg !129
  %2 = cmpxchg weak ptr %total, i32 %1, i32 1 acq_rel acquire, align 4, !dbg !129
  %3 = extractvalue { i32, i1 } %2, 1, !dbg !130
  br i1 %3, label %cmpxchg.continue, label %cmpxchg.store_expected, !dbg !129

cmpxchg.store_expected:                           ; preds = %add
  %4 = extractvalue { i32, i1 } %2, 0, !dbg !131
  store i32 %4, ptr %expected, align 4, !dbg !132, !DIAssignID !133
    #dbg_assign(i32 %4, !33, !DIExpression(), !133, ptr %expected, !DIExpression(), !117)
  br label %cmpxchg.continue, !dbg !129

cmpxchg.continue:                                 ; preds = %cmpxchg.store_expected, %add
    #dbg_value(i32 0, !35, !DIExpression(), !134)
  %5 = load i32, ptr %total, align 4, !tbaa !112
    #dbg_value(<4 x i32> %lanes, !32, !DIExpression(), !117)
    #dbg_value(i32 0, !35, !DIExpression(), !134)
  %cmp120 = icmp sgt i32 %5, 0, !dbg !135
  br i1 %cmp120, label %for.body, label %for.end, !dbg !137

for.body:                                         ; preds = %cmpxchg.continue, %for.body
  %lanes.addr.022 = phi <4 x i32> [ %shuffle, %for.body ], [ %lanes, %cmpxchg.continue ]
  %turn.021 = phi i32 [ %inc, %for.body ], [ 0, %cmpxchg.continue ]
    #dbg_value(<4 x i32> %lanes.addr.022, !32, !DIExpression(), !117)
    #dbg_value(i32 %turn.021, !35, !DIExpression(), !134)
  %add2 = add <4 x i32> %lanes.addr.022, <i32 7, i32 poison, i32 7, i32 poison>, !dbg !138
  %shuffle = shufflevector <4 x i32> %lanes.addr.022, <4 x i32> %add2, <4 x i32> <i32 1, i32 4, i32 3, i32 6>, !dbg !139
    #dbg_value(<4 x i32> %shuffle, !32, !DIExpression(), !117)
  %inc = add nuw nsw i32 %turn.021, 1, !dbg !140
    #dbg_value(i32 %inc, !35, !DIExpression(), !134)
  %exitcond.not = icmp eq i32 %inc, %5, !dbg !141
  br i1 %exitcond.not, label %for.end, label %for.body, !dbg !142, !llvm.loop !143

for.end:                                          ; preds = %for.body, %cmpxchg.continue
  %lanes.addr.0.lcssa = phi <4 x i32> [ %lanes, %cmpxchg.continue ], [ %shuffle, %for.body ]
  %vecext = extractelement <4 x i32> %lanes.addr.0.lcssa, i64 2, !dbg !148
  %6 = atomicrmw add ptr %total, i32 %vecext monotonic, align 4, !dbg !149
  switch i32 %6, label %done [
    i32 1, label %sw.bb
    i32 9, label %sw.bb7
  ], !dbg !150

sw.bb:                                            ; preds = %for.end
  call void @_Z5widenN6shapes4WideE(ptr dead_on_unwind nonnull writable sret(%"struct.shapes::Wide") align 8 %agg.tmp, ptr noundef nonnull byval(%"struct.shapes::Wide") align 8 @constinit), !dbg !151
  %7 = load i32, ptr %expected, align 4, !dbg !153, !tbaa !112
  %idxprom5 = sext i32 %7 to i64, !dbg !154
  %reltable.shift = shl i64 %idxprom5, 2, !dbg !154
  %reltable.intrinsic = call ptr @llvm.load.relative.i64(ptr @_ZL5words.rel, i64 %reltable.shift), !dbg !154
  %call = call i32 (i32, ...) @consume(i32 noundef 2, ptr noundef nonnull byval(%"struct.shapes::Wide") align 8 %agg.tmp, ptr noundef %reltable.intrinsic), !dbg !155
  br label %return, !dbg !156

sw.bb7:                                           ; preds = %for.end
  %8 = call align 4 ptr @llvm.threadlocal.address.p0(ptr align 4 @row), !dbg !157
  %9 = load i32, ptr %expected, align 4, !dbg !158, !tbaa !112
  %idxprom8 = sext i32 %9 to i64, !dbg !157
  %arrayidx9 = getelementptr inbounds i16, ptr %8, i64 %idxprom8, !dbg !157
  %10 = load i16, ptr %arrayidx9, align 2, !dbg !159, !tbaa !160
  %conv = sext i16 %10 to i32, !dbg !162
  br label %return, !dbg !163

done:                                             ; preds = %for.end, %entry
    #dbg_label(!37, !164)
    #dbg_value(ptr %square, !165, !DIExpression(), !173)
  store ptr getelementptr inbounds nuw inrange(-16, 24) (i8, ptr @_ZTVN6shapes6SquareE, i64 16), ptr %square, align 8, !dbg !175, !tbaa !176, !DIAssignID !178
    #dbg_assign(ptr getelementptr inbounds nuw inrange(-16, 24) (i8, ptr @_ZTVN6shapes6SquareE, i64 16), !38, !DIExpression(DW_OP_LLVM_fragment, 0, 64), !178, ptr %square, !DIExpression(), !119)
  %side.i = getelementptr inbounds nuw i8, ptr %square, i64 8, !dbg !179
  store double 1.500000e+00, ptr %side.i, align 8, !dbg !180, !tbaa !181, !DIAssignID !185
    #dbg_assign(double 1.500000e+00, !38, !DIExpression(DW_OP_LLVM_fragment, 64, 64), !185, ptr %side.i, !DIExpression(), !119)
  %call10 = invoke i32 (i32, ...) @consume(i32 noundef 1, ptr noundef nonnull %square)
          to label %return unwind label %lpad, !dbg !186

lpad:                                             ; preds = %done
  %11 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi, !dbg !187
  %12 = extractvalue { ptr, i32 } %11, 1, !dbg !187
  %13 = call i32 @llvm.eh.typeid.for.p0(ptr nonnull @_ZTIi) #9, !dbg !188
  %matches = icmp eq i32 %12, %13, !dbg !188
  br i1 %matches, label %catch, label %eh.resume, !dbg !188

catch:                                            ; preds = %lpad
  %14 = extractvalue { ptr, i32 } %11, 0, !dbg !187
  %15 = call ptr @__cxa_begin_catch(ptr %14) #9, !dbg !188
  %16 = load i32, ptr %15, align 4, !dbg !189, !tbaa !112
    #dbg_value(i32 %16, !66, !DIExpression(), !117)
  call void @__cxa_end_catch() #9, !dbg !190
  br label %return

return:                                           ; preds = %done, %catch, %sw.bb7, %sw.bb
  %retval.0 = phi i32 [ %conv, %sw.bb7 ], [ %16, %catch ], [ %call, %sw.bb ], [ %call10, %done ], !dbg !117
  ret i32 %retval.0, !dbg !192

eh.resume:                                        ; preds = %lpad
  resume { ptr, i32 } %11, !dbg !188
}

declare !dbg !193 i32 @consume(i32 noundef, ...) local_unnamed_addr #1

declare !dbg !196 void @_Z5widenN6shapes4WideE(ptr dead_on_unwind writable sret(%"struct.shapes::Wide") align 8, ptr noundef byval(%"struct.shapes::Wide") align 8) local_unnamed_addr #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare nonnull ptr @llvm.threadlocal.address.p0(ptr nonnull) #2

declare i32 @__gxx_personality_v0(...)

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes5ShapeD2Ev(ptr noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #3 comdat align 2 !dbg !203 {
entry:
    #dbg_value(ptr %this, !205, !DIExpression(), !207)
  ret void, !dbg !208
}

; Function Attrs: nounwind memory(none)
declare i32 @llvm.eh.typeid.for.p0(ptr) #4

declare ptr @__cxa_begin_catch(ptr) local_unnamed_addr

declare void @__cxa_end_catch() local_unnamed_addr

; Function Attrs: inlinehint mustprogress nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes6SquareD0Ev(ptr noundef nonnull align 8 dereferenceable(16) %this) unnamed_addr #5 comdat align 2 !dbg !209 {
entry:
    #dbg_value(ptr %this, !212, !DIExpression(), !213)
  tail call void @_ZdlPvm(ptr noundef %this, i64 noundef 16) #10, !dbg !214
  ret void, !dbg !215
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local noundef double @_ZNK6shapes6Square4areaEv(ptr noundef nonnull align 8 dereferenceable(16) %this) unnamed_addr #3 comdat align 2 !dbg !216 {
entry:
    #dbg_value(ptr %this, !218, !DIExpression(), !220)
  %side = getelementptr inbounds nuw i8, ptr %this, i64 8, !dbg !221
  %0 = load double, ptr %side, align 8, !dbg !221, !tbaa !181
  %mul = fmul double %0, %0, !dbg !222
  ret double %mul, !dbg !223
}

; Function Attrs: nobuiltin nounwind
declare !dbg !224 void @_ZdlPvm(ptr noundef, i64 noundef) local_unnamed_addr #6

; Function Attrs: uwtable
define weak_odr hidden noundef ptr @_ZTW3row() local_unnamed_addr #7 comdat {
  %1 = tail call align 4 ptr @llvm.threadlocal.address.p0(ptr align 4 @row)
  ret ptr %1
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare ptr @llvm.load.relative.i64(ptr, i64) #8

attributes #0 = { mustprogress uwtable "min-legal-vector-width"="128" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind memory(none) }
attributes #5 = { inlinehint mustprogress nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nobuiltin nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { uwtable "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #9 = { nounwind }
attributes #10 = { builtin nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!105, !106, !107, !108, !109, !110, !111}
!llvm.errno.tbaa = !{!112}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "row", scope: !2, file: !3, line: 14, type: !93, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !4, globals: !11, imports: !90, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "sample.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "df8020bfb3a03234f126fa3aaa9b21af")
!4 = !{!5}
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Side", scope: !6, file: !3, line: 3, baseType: !7, size: 64, flags: DIFlagEnumClass, elements: !8, identifier: "_ZTSN6shapes4SideE")
!6 = !DINamespace(name: "shapes", scope: null)
!7 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!8 = !{!9, !10}
!9 = !DIEnumerator(name: "left", value: -1)
!10 = !DIEnumerator(name: "right", value: 1099511627776)
!11 = !{!0, !12, !15, !18, !72, !77, !79, !84, !87}
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "precise", scope: !2, file: !3, line: 16, type: !14, isLocal: false, isDefinition: true)
!14 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!15 = !DIGlobalVariableExpression(var: !16, expr: !DIExpression())
!16 = distinct !DIGlobalVariable(name: "huge", scope: !2, file: !3, line: 17, type: !17, isLocal: false, isDefinition: true)
!17 = !DIBasicType(name: "__int128", size: 128, encoding: DW_ATE_signed)
!18 = !DIGlobalVariableExpression(var: !19, expr: !DIExpression())
!19 = distinct !DIGlobalVariable(name: "targets", scope: !20, file: !3, line: 21, type: !67, isLocal: true, isDefinition: true)
!20 = distinct !DISubprogram(name: "count", linkageName: "_Z5countPiN6shapes4SideEDv4_i", scope: !3, file: !3, line: 20, type: !21, scopeLine: 20, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !29, keyInstructions: true)
!21 = !DISubroutineType(types: !22)
!22 = !{!23, !24, !5, !25}
!23 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!24 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !23, size: 64)
!25 = !DIDerivedType(tag: DW_TAG_typedef, name: "Lanes", file: !3, line: 10, baseType: !26)
!26 = !DICompositeType(tag: DW_TAG_array_type, baseType: !23, size: 128, flags: DIFlagVector, elements: !27)
!27 = !{!28}
!28 = !DISubrange(count: 4)
!29 = !{!30, !31, !32, !33, !34, !35, !37, !38, !66}
!30 = !DILocalVariable(name: "total", arg: 1, scope: !20, file: !3, line: 20, type: !24)
!31 = !DILocalVariable(name: "side", arg: 2, scope: !20, file: !3, line: 20, type: !5)
!32 = !DILocalVariable(name: "lanes", arg: 3, scope: !20, file: !3, line: 20, type: !25)
!33 = !DILocalVariable(name: "expected", scope: !20, file: !3, line: 22, type: !23)
!34 = !DILabel(scope: !20, name: "add", file: !3, line: 25, column: 1)
!35 = !DILocalVariable(name: "turn", scope: !36, file: !3, line: 27, type: !23)
!36 = distinct !DILexicalBlock(scope: !20, file: !3, line: 27, column: 5)
!37 = !DILabel(scope: !20, name: "done", file: !3, line: 32, column: 1)
!38 = !DILocalVariable(name: "square", scope: !39, file: !3, line: 33, type: !40)
!39 = distinct !DILexicalBlock(scope: !20, file: !3, line: 33, column: 9)
!40 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Square", scope: !6, file: !3, line: 7, size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !41, vtableHolder: !43, identifier: "_ZTSN6shapes6SquareE")
!41 = !{!42, !60, !61}
!42 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !40, baseType: !43, extraData: i32 0)
!43 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", scope: !6, file: !3, line: 6, size: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !44, vtableHolder: !43, identifier: "_ZTSN6shapes5ShapeE")
!44 = !{!45, !50, !54}
!45 = !DIDerivedType(tag: DW_TAG_member, name: "_vptr$Shape", scope: !3, file: !3, baseType: !46, size: 64, flags: DIFlagArtificial)
!46 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !47, size: 64)
!47 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "__vtbl_ptr_type", baseType: !48, size: 64)
!48 = !DISubroutineType(types: !49)
!49 = !{!23}
!50 = !DISubprogram(name: "~Shape", linkageName: "_ZN6shapes5ShapeD4Ev", scope: !43, file: !3, line: 6, type: !51, scopeLine: 6, containingType: !43, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!51 = !DISubroutineType(types: !52)
!52 = !{null, !53}
!53 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !43, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!54 = !DISubprogram(name: "area", linkageName: "_ZNK6shapes5Shape4areaEv", scope: !43, file: !3, line: 6, type: !55, scopeLine: 6, containingType: !43, virtualIndex: 2, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!55 = !DISubroutineType(types: !56)
!56 = !{!57, !58}
!57 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!58 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !59, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!59 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !43)
!60 = !DIDerivedType(tag: DW_TAG_member, name: "side", scope: !40, file: !3, line: 7, baseType: !57, size: 64, offset: 64)
!61 = !DISubprogram(name: "area", linkageName: "_ZNK6shapes6Square4areaEv", scope: !40, file: !3, line: 7, type: !62, scopeLine: 7, containingType: !40, virtualIndex: 2, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!62 = !DISubroutineType(types: !63)
!63 = !{!57, !64}
!64 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !65, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!65 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !40)
!66 = !DILocalVariable(name: "code", scope: !20, file: !3, line: 33, type: !23)
!67 = !DICompositeType(tag: DW_TAG_array_type, baseType: !68, size: 128, elements: !70)
!68 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !69)
!69 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!70 = !{!71}
!71 = !DISubrange(count: 2)
!72 = !DIGlobalVariableExpression(var: !73, expr: !DIExpression())
!73 = distinct !DIGlobalVariable(scope: null, file: !3, line: 15, type: !74, isLocal: true, isDefinition: true)
!74 = !DICompositeType(tag: DW_TAG_array_type, baseType: !75, size: 32, elements: !27)
!75 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !76)
!76 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!77 = !DIGlobalVariableExpression(var: !78, expr: !DIExpression())
!78 = distinct !DIGlobalVariable(scope: null, file: !3, line: 15, type: !74, isLocal: true, isDefinition: true)
!79 = !DIGlobalVariableExpression(var: !80, expr: !DIExpression())
!80 = distinct !DIGlobalVariable(name: "words", linkageName: "_ZL5words", scope: !2, file: !3, line: 15, type: !81, isLocal: true, isDefinition: true)
!81 = !DICompositeType(tag: DW_TAG_array_type, baseType: !82, size: 128, elements: !70)
!82 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !83)
!83 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !75, size: 64)
!84 = !DIGlobalVariableExpression(var: !85, expr: !DIExpression())
!85 = distinct !DIGlobalVariable(name: "_vtable$", linkageName: "_ZTVN6shapes6SquareE", scope: !2, file: !3, type: !69, isLocal: false, isDefinition: true, declaration: !86, align: 64)
!86 = !DIDerivedType(tag: DW_TAG_variable, name: "_vtable$", scope: !40, file: !3, baseType: !69, flags: DIFlagPrivate | DIFlagArtificial | DIFlagStaticMember)
!87 = !DIGlobalVariableExpression(var: !88, expr: !DIExpression())
!88 = distinct !DIGlobalVariable(name: "_vtable$", linkageName: "_ZTVN6shapes5ShapeE", scope: !2, file: !3, type: !69, isLocal: false, isDefinition: true, declaration: !89, align: 64)
!89 = !DIDerivedType(tag: DW_TAG_variable, name: "_vtable$", scope: !43, file: !3, baseType: !69, flags: DIFlagPrivate | DIFlagArtificial | DIFlagStaticMember)
!90 = !{!91, !92}
!91 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !2, entity: !6, file: !3, line: 9)
!92 = !DIImportedEntity(tag: DW_TAG_imported_declaration, name: "other_name", scope: !2, entity: !13, file: !3, line: 18)
!93 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Row<short, 3>", scope: !6, file: !3, line: 5, size: 64, flags: DIFlagTypePassByValue, elements: !94, templateParams: !102, identifier: "_ZTSN6shapes3RowIsLi3EEE")
!94 = !{!95, !100}
!95 = !DIDerivedType(tag: DW_TAG_member, name: "cells", scope: !93, file: !3, line: 5, baseType: !96, size: 48)
!96 = !DICompositeType(tag: DW_TAG_array_type, baseType: !97, size: 48, elements: !98)
!97 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!98 = !{!99}
!99 = !DISubrange(count: 3)
!100 = !DIDerivedType(tag: DW_TAG_member, name: "used", scope: !93, file: !3, line: 5, baseType: !101, size: 5, offset: 48, flags: DIFlagBitField, extraData: i64 48)
!101 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!102 = !{!103, !104}
!103 = !DITemplateTypeParameter(name: "T", type: !97)
!104 = !DITemplateValueParameter(name: "N", type: !23, defaulted: true, value: i32 3)
!105 = !{i32 7, !"Dwarf Version", i32 5}
!106 = !{i32 2, !"Debug Info Version", i32 3}
!107 = !{i32 1, !"wchar_size", i32 4}
!108 = !{i32 8, !"PIC Level", i32 2}
!109 = !{i32 7, !"PIE Level", i32 2}
!110 = !{i32 7, !"uwtable", i32 2}
!111 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!112 = !{!113, !113, i64 0}
!113 = !{!"int", !114, i64 0}
!114 = !{!"omnipotent char", !115, i64 0}
!115 = !{!"Simple C++ TBAA"}
!116 = distinct !DIAssignID()
!117 = !DILocation(line: 0, scope: !20)
!118 = distinct !DIAssignID()
!119 = !DILocation(line: 0, scope: !39)
!120 = !DILocation(line: 22, column: 9, scope: !20, atomGroup: 1, atomRank: 1)
!121 = distinct !DIAssignID()
!122 = !DILocation(line: 23, column: 5, scope: !20, atomGroup: 2, atomRank: 1)
!123 = !{i64 961}
!124 = !DILocation(line: 24, column: 24, scope: !20)
!125 = !DILocation(line: 24, column: 11, scope: !20)
!126 = !{!127, !127, i64 0}
!127 = !{!"any pointer", !114, i64 0}
!128 = !DILocation(line: 25, column: 1, scope: !20)
!129 = !DILocation(line: 26, column: 5, scope: !20)
!130 = !DILocation(line: 26, column: 5, scope: !20, atomGroup: 4, atomRank: 3)
!131 = !DILocation(line: 26, column: 5, scope: !20, atomGroup: 4, atomRank: 2)
!132 = !DILocation(line: 26, column: 5, scope: !20, atomGroup: 4, atomRank: 1)
!133 = distinct !DIAssignID()
!134 = !DILocation(line: 0, scope: !36)
!135 = !DILocation(line: 27, column: 29, scope: !136, atomGroup: 19, atomRank: 1)
!136 = distinct !DILexicalBlock(scope: !36, file: !3, line: 27, column: 5)
!137 = !DILocation(line: 27, column: 5, scope: !36, atomGroup: 20, atomRank: 1)
!138 = !DILocation(line: 27, column: 92, scope: !136)
!139 = !DILocation(line: 27, column: 55, scope: !136, atomGroup: 8, atomRank: 2)
!140 = !DILocation(line: 27, column: 43, scope: !136, atomGroup: 9, atomRank: 2)
!141 = !DILocation(line: 27, column: 29, scope: !136, atomGroup: 6, atomRank: 1)
!142 = !DILocation(line: 27, column: 5, scope: !36, atomGroup: 7, atomRank: 1)
!143 = distinct !{!143, !144, !145, !146, !147}
!144 = !DILocation(line: 27, column: 5, scope: !36)
!145 = !DILocation(line: 27, column: 107, scope: !36)
!146 = !{!"llvm.loop.mustprogress"}
!147 = !{!"llvm.loop.unroll.disable"}
!148 = !DILocation(line: 28, column: 39, scope: !20, atomGroup: 11, atomRank: 2)
!149 = !DILocation(line: 28, column: 13, scope: !20, atomGroup: 11, atomRank: 2)
!150 = !DILocation(line: 28, column: 5, scope: !20, atomGroup: 12, atomRank: 1)
!151 = !DILocation(line: 29, column: 31, scope: !152)
!152 = distinct !DILexicalBlock(scope: !20, file: !3, line: 28, column: 68)
!153 = !DILocation(line: 29, column: 60, scope: !152)
!154 = !DILocation(line: 29, column: 54, scope: !152)
!155 = !DILocation(line: 29, column: 20, scope: !152, atomGroup: 13, atomRank: 2)
!156 = !DILocation(line: 29, column: 13, scope: !152, atomGroup: 13, atomRank: 1)
!157 = !DILocation(line: 30, column: 20, scope: !152)
!158 = !DILocation(line: 30, column: 30, scope: !152)
!159 = !DILocation(line: 30, column: 20, scope: !152, atomGroup: 14, atomRank: 3)
!160 = !{!161, !161, i64 0}
!161 = !{!"short", !114, i64 0}
!162 = !DILocation(line: 30, column: 20, scope: !152, atomGroup: 14, atomRank: 2)
!163 = !DILocation(line: 30, column: 13, scope: !152, atomGroup: 14, atomRank: 1)
!164 = !DILocation(line: 32, column: 1, scope: !20)
!165 = !DILocalVariable(name: "this", arg: 1, scope: !166, type: !172, flags: DIFlagArtificial | DIFlagObjectPointer)
!166 = distinct !DISubprogram(name: "Square", linkageName: "_ZN6shapes6SquareC2Ev", scope: !40, file: !3, line: 7, type: !167, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !170, retainedNodes: !171, keyInstructions: true)
!167 = !DISubroutineType(types: !168)
!168 = !{null, !169}
!169 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !40, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!170 = !DISubprogram(name: "Square", linkageName: "_ZN6shapes6SquareC4Ev", scope: !40, type: !167, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!171 = !{!165}
!172 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !40, size: 64)
!173 = !DILocation(line: 0, scope: !166, inlinedAt: !174)
!174 = distinct !DILocation(line: 33, column: 18, scope: !39)
!175 = !DILocation(line: 7, column: 8, scope: !166, inlinedAt: !174)
!176 = !{!177, !177, i64 0}
!177 = !{!"vtable pointer", !115, i64 0}
!178 = distinct !DIAssignID()
!179 = !DILocation(line: 7, column: 32, scope: !166, inlinedAt: !174)
!180 = !DILocation(line: 7, column: 32, scope: !166, inlinedAt: !174, atomGroup: 1, atomRank: 1)
!181 = !{!182, !184, i64 8}
!182 = !{!"_ZTSN6shapes6SquareE", !183, i64 0, !184, i64 8}
!183 = !{!"_ZTSN6shapes5ShapeE"}
!184 = !{!"double", !114, i64 0}
!185 = distinct !DIAssignID()
!186 = !DILocation(line: 33, column: 33, scope: !39, atomGroup: 15, atomRank: 2)
!187 = !DILocation(line: 34, column: 1, scope: !39)
!188 = !DILocation(line: 33, column: 54, scope: !39)
!189 = !DILocation(line: 33, column: 54, scope: !39, atomGroup: 16, atomRank: 2)
!190 = !DILocation(line: 33, column: 88, scope: !191)
!191 = distinct !DILexicalBlock(scope: !20, file: !3, line: 33, column: 73)
!192 = !DILocation(line: 34, column: 1, scope: !20, atomGroup: 18, atomRank: 1)
!193 = !DISubprogram(name: "consume", scope: !3, file: !3, line: 12, type: !194, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!194 = !DISubroutineType(types: !195)
!195 = !{!23, !23, null}
!196 = !DISubprogram(name: "widen", linkageName: "_Z5widenN6shapes4WideE", scope: !3, file: !3, line: 13, type: !197, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!197 = !DISubroutineType(types: !198)
!198 = !{!199, !199}
!199 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Wide", scope: !6, file: !3, line: 4, size: 256, flags: DIFlagTypePassByValue, elements: !200, identifier: "_ZTSN6shapes4WideE")
!200 = !{!201}
!201 = !DIDerivedType(tag: DW_TAG_member, name: "parts", scope: !199, file: !3, line: 4, baseType: !202, size: 256)
!202 = !DICompositeType(tag: DW_TAG_array_type, baseType: !7, size: 256, elements: !27)
!203 = distinct !DISubprogram(name: "~Shape", linkageName: "_ZN6shapes5ShapeD2Ev", scope: !43, file: !3, line: 6, type: !51, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !50, retainedNodes: !204, keyInstructions: true)
!204 = !{!205}
!205 = !DILocalVariable(name: "this", arg: 1, scope: !203, type: !206, flags: DIFlagArtificial | DIFlagObjectPointer)
!206 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !43, size: 64)
!207 = !DILocation(line: 0, scope: !203)
!208 = !DILocation(line: 6, column: 34, scope: !203, atomGroup: 1, atomRank: 1)
!209 = distinct !DISubprogram(name: "~Square", linkageName: "_ZN6shapes6SquareD0Ev", scope: !40, file: !3, line: 7, type: !167, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !210, retainedNodes: !211, keyInstructions: true)
!210 = !DISubprogram(name: "~Square", linkageName: "_ZN6shapes6SquareD4Ev", scope: !40, type: !167, containingType: !40, virtualIndex: 0, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!211 = !{!212}
!212 = !DILocalVariable(name: "this", arg: 1, scope: !209, type: !172, flags: DIFlagArtificial | DIFlagObjectPointer)
!213 = !DILocation(line: 0, scope: !209)
!214 = !DILocation(line: 7, column: 8, scope: !209)
!215 = !DILocation(line: 7, column: 8, scope: !209, atomGroup: 1, atomRank: 1)
!216 = distinct !DISubprogram(name: "area", linkageName: "_ZNK6shapes6Square4areaEv", scope: !40, file: !3, line: 7, type: !62, scopeLine: 7, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !61, retainedNodes: !217, keyInstructions: true)
!217 = !{!218}
!218 = !DILocalVariable(name: "this", arg: 1, scope: !216, type: !219, flags: DIFlagArtificial | DIFlagObjectPointer)
!219 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !65, size: 64)
!220 = !DILocation(line: 0, scope: !216)
!221 = !DILocation(line: 7, column: 82, scope: !216)
!222 = !DILocation(line: 7, column: 87, scope: !216, atomGroup: 1, atomRank: 2)
!223 = !DILocation(line: 7, column: 75, scope: !216, atomGroup: 1, atomRank: 1)
!224 = !DISubprogram(name: "operator delete", linkageName: "_ZdlPvm", scope: !3, file: !3, type: !225, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!225 = !DISubroutineType(types: !226)
!226 = !{null, !69, !227}
!227 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
