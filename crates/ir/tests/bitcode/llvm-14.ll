; ModuleID = 'llvm-14.bc'
source_filename = "sample.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%"struct.shapes::Row" = type { [3 x i16], i8 }
%"struct.shapes::Wide" = type { [4 x i64] }
%"struct.shapes::Square" = type { %"struct.shapes::Shape", double }
%"struct.shapes::Shape" = type { i32 (...)** }

$_ZN6shapes5ShapeD2Ev = comdat any

$_ZN6shapes6SquareD0Ev = comdat any

$_ZNK6shapes6Square4areaEv = comdat any

$_ZTW3row = comdat any

$_ZTVN6shapes6SquareE = comdat any

$_ZTSN6shapes6SquareE = comdat any

$_ZTSN6shapes5ShapeE = comdat any

$_ZTIN6shapes5ShapeE = comdat any

$_ZTIN6shapes6SquareE = comdat any

@row = dso_local thread_local global %"struct.shapes::Row" { [3 x i16] [i16 1, i16 2, i16 3], i8 4 }, align 4, !dbg !0
@precise = dso_local global x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD, align 16, !dbg !40
@huge = dso_local local_unnamed_addr global i128 -3541774862152233910272, align 16, !dbg !43
@_ZZ5countPiN6shapes4SideEDv4_iE7targets = internal unnamed_addr constant [2 x i8*] [i8* blockaddress(@_Z5countPiN6shapes4SideEDv4_i, %add), i8* blockaddress(@_Z5countPiN6shapes4SideEDv4_i, %done)], align 16, !dbg !46
@constinit = private unnamed_addr constant [4 x i64] [i64 1, i64 2, i64 3, i64 4], align 8
@reltable._Z5countPiN6shapes4SideEDv4_i = internal unnamed_addr constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint ([4 x i8]* @.str to i64), i64 ptrtoint ([2 x i32]* @reltable._Z5countPiN6shapes4SideEDv4_i to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (i8* getelementptr inbounds ([4 x i8], [4 x i8]* @.str.1, i32 0, i64 1) to i64), i64 ptrtoint ([2 x i32]* @reltable._Z5countPiN6shapes4SideEDv4_i to i64)) to i32)], align 4
@_ZTIi = external constant i8*
@.str = private unnamed_addr constant [4 x i8] c"one\00", align 1
@.str.1 = private unnamed_addr constant [4 x i8] c"two\00", align 1
@_ZTVN6shapes6SquareE = linkonce_odr dso_local unnamed_addr constant { [5 x i8*] } { [5 x i8*] [i8* null, i8* bitcast ({ i8*, i8*, i8* }* @_ZTIN6shapes6SquareE to i8*), i8* bitcast (void (%"struct.shapes::Shape"*)* @_ZN6shapes5ShapeD2Ev to i8*), i8* bitcast (void (%"struct.shapes::Square"*)* @_ZN6shapes6SquareD0Ev to i8*), i8* bitcast (double (%"struct.shapes::Square"*)* @_ZNK6shapes6Square4areaEv to i8*)] }, comdat, align 8
@_ZTVN10__cxxabiv120__si_class_type_infoE = external global i8*
@_ZTSN6shapes6SquareE = linkonce_odr dso_local constant [17 x i8] c"N6shapes6SquareE\00", comdat, align 1
@_ZTVN10__cxxabiv117__class_type_infoE = external global i8*
@_ZTSN6shapes5ShapeE = linkonce_odr dso_local constant [16 x i8] c"N6shapes5ShapeE\00", comdat, align 1
@_ZTIN6shapes5ShapeE = linkonce_odr dso_local constant { i8*, i8* } { i8* bitcast (i8** getelementptr inbounds (i8*, i8** @_ZTVN10__cxxabiv117__class_type_infoE, i64 2) to i8*), i8* getelementptr inbounds ([16 x i8], [16 x i8]* @_ZTSN6shapes5ShapeE, i32 0, i32 0) }, comdat, align 8
@_ZTIN6shapes6SquareE = linkonce_odr dso_local constant { i8*, i8*, i8* } { i8* bitcast (i8** getelementptr inbounds (i8*, i8** @_ZTVN10__cxxabiv120__si_class_type_infoE, i64 2) to i8*), i8* getelementptr inbounds ([17 x i8], [17 x i8]* @_ZTSN6shapes6SquareE, i32 0, i32 0), i8* bitcast ({ i8*, i8* }* @_ZTIN6shapes5ShapeE to i8*) }, comdat, align 8

@other_name = dso_local alias x86_fp80, x86_fp80* @precise

; Function Attrs: uwtable
define dso_local noundef i32 @_Z5countPiN6shapes4SideEDv4_i(i32* nocapture noundef %total, i64 noundef %side, <4 x i32> noundef %lanes) #0 personality i8* bitcast (i32 (...)* @__gxx_personality_v0 to i8*) !dbg !48 {
entry:
  %expected = alloca i32, align 4
  %agg.tmp = alloca %"struct.shapes::Wide", align 8
  %square = alloca %"struct.shapes::Square", align 8
  call void @llvm.dbg.value(metadata i32* %total, metadata !57, metadata !DIExpression()), !dbg !100
  call void @llvm.dbg.value(metadata i64 %side, metadata !58, metadata !DIExpression()), !dbg !100
  call void @llvm.dbg.value(metadata <4 x i32> %lanes, metadata !59, metadata !DIExpression()), !dbg !100
  call void @llvm.dbg.value(metadata i32 0, metadata !60, metadata !DIExpression()), !dbg !100
  store i32 0, i32* %expected, align 4, !dbg !101, !tbaa !102
  call void @llvm.dbg.value(metadata i32* %expected, metadata !60, metadata !DIExpression(DW_OP_deref)), !dbg !100
  call void asm "incl $0", "=*m,*m,~{dirflag},~{fpsr},~{flags}"(i32* nonnull elementtype(i32) %expected, i32* nonnull elementtype(i32) %expected) #10, !dbg !106, !srcloc !107
  %cmp = icmp eq i64 %side, -1, !dbg !108
  %idxprom = zext i1 %cmp to i64, !dbg !109
  %arrayidx = getelementptr inbounds [2 x i8*], [2 x i8*]* @_ZZ5countPiN6shapes4SideEDv4_iE7targets, i64 0, i64 %idxprom, !dbg !109
  %0 = load i8*, i8** %arrayidx, align 8, !dbg !109, !tbaa !110
  indirectbr i8* %0, [label %add, label %done]

add:                                              ; preds = %entry
  call void @llvm.dbg.label(metadata !66), !dbg !112
  %1 = load i32, i32* %expected, align 4, !dbg !113
  call void @llvm.dbg.value(metadata i32 %1, metadata !60, metadata !DIExpression()), !dbg !100
  %2 = cmpxchg weak i32* %total, i32 %1, i32 1 acq_rel acquire, align 4, !dbg !113
  %3 = extractvalue { i32, i1 } %2, 1, !dbg !113
  br i1 %3, label %cmpxchg.continue, label %cmpxchg.store_expected, !dbg !113

cmpxchg.store_expected:                           ; preds = %add
  %4 = extractvalue { i32, i1 } %2, 0, !dbg !113
  call void @llvm.dbg.value(metadata i32 %4, metadata !60, metadata !DIExpression()), !dbg !100
  store i32 %4, i32* %expected, align 4, !dbg !113
  br label %cmpxchg.continue, !dbg !113

cmpxchg.continue:                                 ; preds = %cmpxchg.store_expected, %add
  call void @llvm.dbg.value(metadata i32 0, metadata !61, metadata !DIExpression()), !dbg !114
  %5 = load i32, i32* %total, align 4, !tbaa !102
  call void @llvm.dbg.value(metadata <4 x i32> %lanes, metadata !59, metadata !DIExpression()), !dbg !100
  call void @llvm.dbg.value(metadata i32 0, metadata !61, metadata !DIExpression()), !dbg !114
  %cmp120 = icmp sgt i32 %5, 0, !dbg !115
  br i1 %cmp120, label %for.body, label %for.end, !dbg !117

for.body:                                         ; preds = %cmpxchg.continue, %for.body
  %lanes.addr.022 = phi <4 x i32> [ %shuffle, %for.body ], [ %lanes, %cmpxchg.continue ]
  %turn.021 = phi i32 [ %inc, %for.body ], [ 0, %cmpxchg.continue ]
  call void @llvm.dbg.value(metadata <4 x i32> %lanes.addr.022, metadata !59, metadata !DIExpression()), !dbg !100
  call void @llvm.dbg.value(metadata i32 %turn.021, metadata !61, metadata !DIExpression()), !dbg !114
  %add2 = add <4 x i32> %lanes.addr.022, <i32 7, i32 poison, i32 7, i32 poison>, !dbg !118
  %shuffle = shufflevector <4 x i32> %lanes.addr.022, <4 x i32> %add2, <4 x i32> <i32 1, i32 4, i32 3, i32 6>, !dbg !119
  call void @llvm.dbg.value(metadata <4 x i32> %shuffle, metadata !59, metadata !DIExpression()), !dbg !100
  %inc = add nuw nsw i32 %turn.021, 1, !dbg !120
  call void @llvm.dbg.value(metadata i32 %inc, metadata !61, metadata !DIExpression()), !dbg !114
  %exitcond.not = icmp eq i32 %inc, %5, !dbg !115
  br i1 %exitcond.not, label %for.end, label %for.body, !dbg !117, !llvm.loop !121

for.end:                                          ; preds = %for.body, %cmpxchg.continue
  %lanes.addr.0.lcssa = phi <4 x i32> [ %lanes, %cmpxchg.continue ], [ %shuffle, %for.body ]
  %vecext = extractelement <4 x i32> %lanes.addr.0.lcssa, i64 2, !dbg !125
  %6 = atomicrmw add i32* %total, i32 %vecext monotonic, align 4, !dbg !126
  switch i32 %6, label %done [
    i32 1, label %sw.bb
    i32 9, label %sw.bb7
  ], !dbg !127

sw.bb:                                            ; preds = %for.end
  call void @_Z5widenN6shapes4WideE(%"struct.shapes::Wide"* nonnull sret(%"struct.shapes::Wide") align 8 %agg.tmp, %"struct.shapes::Wide"* noundef byval(%"struct.shapes::Wide") align 8 bitcast ([4 x i64]* @constinit to %"struct.shapes::Wide"*)), !dbg !128
  %7 = load i32, i32* %expected, align 4, !dbg !130, !tbaa !102
  call void @llvm.dbg.value(metadata i32 %7, metadata !60, metadata !DIExpression()), !dbg !100
  %idxprom5 = sext i32 %7 to i64, !dbg !131
  %reltable.shift = shl i64 %idxprom5, 2, !dbg !131
  %reltable.intrinsic = call i8* @llvm.load.relative.i64(i8* bitcast ([2 x i32]* @reltable._Z5countPiN6shapes4SideEDv4_i to i8*), i64 %reltable.shift), !dbg !131
  %call = call i32 (i32, ...) @consume(i32 noundef 2, %"struct.shapes::Wide"* noundef nonnull byval(%"struct.shapes::Wide") align 8 %agg.tmp, i8* noundef %reltable.intrinsic), !dbg !132
  br label %return, !dbg !133

sw.bb7:                                           ; preds = %for.end
  %8 = load i32, i32* %expected, align 4, !dbg !134, !tbaa !102
  call void @llvm.dbg.value(metadata i32 %8, metadata !60, metadata !DIExpression()), !dbg !100
  %idxprom8 = sext i32 %8 to i64, !dbg !135
  %arrayidx9 = getelementptr inbounds %"struct.shapes::Row", %"struct.shapes::Row"* @row, i64 0, i32 0, i64 %idxprom8, !dbg !135
  %9 = load i16, i16* %arrayidx9, align 2, !dbg !135, !tbaa !136
  %conv = sext i16 %9 to i32, !dbg !135
  br label %return, !dbg !138

done:                                             ; preds = %for.end, %entry
  call void @llvm.dbg.label(metadata !67), !dbg !139
  call void @llvm.dbg.declare(metadata %"struct.shapes::Square"* %square, metadata !63, metadata !DIExpression()), !dbg !140
  call void @llvm.dbg.value(metadata %"struct.shapes::Square"* %square, metadata !141, metadata !DIExpression()), !dbg !149
  %10 = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %square, i64 0, i32 0, i32 0, !dbg !151
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [5 x i8*] }, { [5 x i8*] }* @_ZTVN6shapes6SquareE, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %10, align 8, !dbg !151, !tbaa !152
  %side.i = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %square, i64 0, i32 1, !dbg !154
  store double 1.500000e+00, double* %side.i, align 8, !dbg !154, !tbaa !155
  %call10 = invoke i32 (i32, ...) @consume(i32 noundef 1, %"struct.shapes::Square"* noundef nonnull %square)
          to label %return unwind label %lpad, !dbg !158

lpad:                                             ; preds = %done
  %11 = landingpad { i8*, i32 }
          cleanup
          catch i8* bitcast (i8** @_ZTIi to i8*), !dbg !159
  %12 = extractvalue { i8*, i32 } %11, 1, !dbg !159
  %13 = call i32 @llvm.eh.typeid.for(i8* bitcast (i8** @_ZTIi to i8*)) #10, !dbg !160
  %matches = icmp eq i32 %12, %13, !dbg !160
  br i1 %matches, label %catch, label %eh.resume, !dbg !160

catch:                                            ; preds = %lpad
  %14 = extractvalue { i8*, i32 } %11, 0, !dbg !159
  %15 = call i8* @__cxa_begin_catch(i8* %14) #10, !dbg !160
  %16 = bitcast i8* %15 to i32*, !dbg !160
  %17 = load i32, i32* %16, align 4, !dbg !160, !tbaa !102
  call void @llvm.dbg.value(metadata i32 %17, metadata !65, metadata !DIExpression()), !dbg !100
  call void @__cxa_end_catch() #10, !dbg !161
  br label %return

return:                                           ; preds = %done, %catch, %sw.bb7, %sw.bb
  %retval.0 = phi i32 [ %17, %catch ], [ %conv, %sw.bb7 ], [ %call, %sw.bb ], [ %call10, %done ], !dbg !100
  ret i32 %retval.0, !dbg !163

eh.resume:                                        ; preds = %lpad
  resume { i8*, i32 } %11, !dbg !160
}

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.declare(metadata, metadata, metadata) #1

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.label(metadata) #1

declare !dbg !164 i32 @consume(i32 noundef, ...) local_unnamed_addr #2

declare !dbg !168 void @_Z5widenN6shapes4WideE(%"struct.shapes::Wide"* sret(%"struct.shapes::Wide") align 8, %"struct.shapes::Wide"* noundef byval(%"struct.shapes::Wide") align 8) local_unnamed_addr #2

declare i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes5ShapeD2Ev(%"struct.shapes::Shape"* noundef nonnull align 8 dereferenceable(8) %this) unnamed_addr #3 comdat align 2 !dbg !175 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Shape"* %this, metadata !177, metadata !DIExpression()), !dbg !179
  ret void, !dbg !180
}

; Function Attrs: nounwind readnone
declare i32 @llvm.eh.typeid.for(i8*) #4

declare i8* @__cxa_begin_catch(i8*) local_unnamed_addr

declare void @__cxa_end_catch() local_unnamed_addr

; Function Attrs: inlinehint nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes6SquareD0Ev(%"struct.shapes::Square"* noundef nonnull align 8 dereferenceable(16) %this) unnamed_addr #5 comdat align 2 !dbg !181 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Square"* %this, metadata !184, metadata !DIExpression()), !dbg !185
  %0 = bitcast %"struct.shapes::Square"* %this to i8*, !dbg !186
  call void @_ZdlPv(i8* noundef %0) #11, !dbg !186
  ret void, !dbg !186
}

; Function Attrs: mustprogress nounwind uwtable
define linkonce_odr dso_local noundef double @_ZNK6shapes6Square4areaEv(%"struct.shapes::Square"* noundef nonnull align 8 dereferenceable(16) %this) unnamed_addr #6 comdat align 2 !dbg !187 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Square"* %this, metadata !189, metadata !DIExpression()), !dbg !191
  %side = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %this, i64 0, i32 1, !dbg !192
  %0 = load double, double* %side, align 8, !dbg !192, !tbaa !155
  %mul = fmul double %0, %0, !dbg !193
  ret double %mul, !dbg !194
}

; Function Attrs: nobuiltin nounwind
declare void @_ZdlPv(i8* noundef) local_unnamed_addr #7

; Function Attrs: uwtable
define weak_odr hidden noundef %"struct.shapes::Row"* @_ZTW3row() local_unnamed_addr #8 comdat {
  ret %"struct.shapes::Row"* @row
}

; Function Attrs: nofree nosync nounwind readnone speculatable willreturn
declare void @llvm.dbg.value(metadata, metadata, metadata) #1

; Function Attrs: argmemonly nofree nosync nounwind readonly willreturn
declare i8* @llvm.load.relative.i64(i8*, i64) #9

attributes #0 = { uwtable "frame-pointer"="none" "min-legal-vector-width"="128" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree nosync nounwind readnone speculatable willreturn }
attributes #2 = { "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind readnone }
attributes #5 = { inlinehint nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nounwind uwtable "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nobuiltin nounwind "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { uwtable "frame-pointer"="none" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { argmemonly nofree nosync nounwind readonly willreturn }
attributes #10 = { nounwind }
attributes #11 = { builtin nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!94, !95, !96, !97, !98, !99}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "row", scope: !2, file: !3, line: 14, type: !82, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !4, retainedTypes: !11, globals: !39, imports: !80, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "sample.cpp", directory: ".", checksumkind: CSK_MD5, checksum: "df8020bfb3a03234f126fa3aaa9b21af")
!4 = !{!5}
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Side", scope: !6, file: !3, line: 3, baseType: !7, size: 64, flags: DIFlagEnumClass, elements: !8, identifier: "_ZTSN6shapes4SideE")
!6 = !DINamespace(name: "shapes", scope: null)
!7 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!8 = !{!9, !10}
!9 = !DIEnumerator(name: "left", value: -1)
!10 = !DIEnumerator(name: "right", value: 1099511627776)
!11 = !{!12, !15}
!12 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Square", scope: !6, file: !3, line: 7, size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !13, vtableHolder: !15, identifier: "_ZTSN6shapes6SquareE")
!13 = !{!14, !33, !34}
!14 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !12, baseType: !15, extraData: i32 0)
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", scope: !6, file: !3, line: 6, size: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !16, vtableHolder: !15, identifier: "_ZTSN6shapes5ShapeE")
!16 = !{!17, !23, !27}
!17 = !DIDerivedType(tag: DW_TAG_member, name: "_vptr$Shape", scope: !3, file: !3, baseType: !18, size: 64, flags: DIFlagArtificial)
!18 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !19, size: 64)
!19 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "__vtbl_ptr_type", baseType: !20, size: 64)
!20 = !DISubroutineType(types: !21)
!21 = !{!22}
!22 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!23 = !DISubprogram(name: "~Shape", scope: !15, file: !3, line: 6, type: !24, scopeLine: 6, containingType: !15, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!24 = !DISubroutineType(types: !25)
!25 = !{null, !26}
!26 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!27 = !DISubprogram(name: "area", linkageName: "_ZNK6shapes5Shape4areaEv", scope: !15, file: !3, line: 6, type: !28, scopeLine: 6, containingType: !15, virtualIndex: 2, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!28 = !DISubroutineType(types: !29)
!29 = !{!30, !31}
!30 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!31 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !32, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!32 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !15)
!33 = !DIDerivedType(tag: DW_TAG_member, name: "side", scope: !12, file: !3, line: 7, baseType: !30, size: 64, offset: 64)
!34 = !DISubprogram(name: "area", linkageName: "_ZNK6shapes6Square4areaEv", scope: !12, file: !3, line: 7, type: !35, scopeLine: 7, containingType: !12, virtualIndex: 2, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!35 = !DISubroutineType(types: !36)
!36 = !{!30, !37}
!37 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !38, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!38 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !12)
!39 = !{!0, !40, !43, !46, !73}
!40 = !DIGlobalVariableExpression(var: !41, expr: !DIExpression())
!41 = distinct !DIGlobalVariable(name: "precise", scope: !2, file: !3, line: 16, type: !42, isLocal: false, isDefinition: true)
!42 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!43 = !DIGlobalVariableExpression(var: !44, expr: !DIExpression())
!44 = distinct !DIGlobalVariable(name: "huge", scope: !2, file: !3, line: 17, type: !45, isLocal: false, isDefinition: true)
!45 = !DIBasicType(name: "__int128", size: 128, encoding: DW_ATE_signed)
!46 = !DIGlobalVariableExpression(var: !47, expr: !DIExpression())
!47 = distinct !DIGlobalVariable(name: "targets", scope: !48, file: !3, line: 21, type: !68, isLocal: true, isDefinition: true)
!48 = distinct !DISubprogram(name: "count", linkageName: "_Z5countPiN6shapes4SideEDv4_i", scope: !3, file: !3, line: 20, type: !49, scopeLine: 20, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !56)
!49 = !DISubroutineType(types: !50)
!50 = !{!22, !51, !5, !52}
!51 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !22, size: 64)
!52 = !DIDerivedType(tag: DW_TAG_typedef, name: "Lanes", file: !3, line: 10, baseType: !53)
!53 = !DICompositeType(tag: DW_TAG_array_type, baseType: !22, size: 128, flags: DIFlagVector, elements: !54)
!54 = !{!55}
!55 = !DISubrange(count: 4)
!56 = !{!57, !58, !59, !60, !61, !63, !65, !66, !67}
!57 = !DILocalVariable(name: "total", arg: 1, scope: !48, file: !3, line: 20, type: !51)
!58 = !DILocalVariable(name: "side", arg: 2, scope: !48, file: !3, line: 20, type: !5)
!59 = !DILocalVariable(name: "lanes", arg: 3, scope: !48, file: !3, line: 20, type: !52)
!60 = !DILocalVariable(name: "expected", scope: !48, file: !3, line: 22, type: !22)
!61 = !DILocalVariable(name: "turn", scope: !62, file: !3, line: 27, type: !22)
!62 = distinct !DILexicalBlock(scope: !48, file: !3, line: 27, column: 5)
!63 = !DILocalVariable(name: "square", scope: !64, file: !3, line: 33, type: !12)
!64 = distinct !DILexicalBlock(scope: !48, file: !3, line: 33, column: 9)
!65 = !DILocalVariable(name: "code", scope: !48, file: !3, line: 33, type: !22)
!66 = !DILabel(scope: !48, name: "add", file: !3, line: 25)
!67 = !DILabel(scope: !48, name: "done", file: !3, line: 32)
!68 = !DICompositeType(tag: DW_TAG_array_type, baseType: !69, size: 128, elements: !71)
!69 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !70)
!70 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!71 = !{!72}
!72 = !DISubrange(count: 2)
!73 = !DIGlobalVariableExpression(var: !74, expr: !DIExpression())
!74 = distinct !DIGlobalVariable(name: "words", linkageName: "_ZL5words", scope: !2, file: !3, line: 15, type: !75, isLocal: true, isDefinition: true)
!75 = !DICompositeType(tag: DW_TAG_array_type, baseType: !76, size: 128, elements: !71)
!76 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !77)
!77 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !78, size: 64)
!78 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !79)
!79 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!80 = !{!81}
!81 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !2, entity: !6, file: !3, line: 9)
!82 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Row<short, 3>", scope: !6, file: !3, line: 5, size: 64, flags: DIFlagTypePassByValue, elements: !83, templateParams: !91, identifier: "_ZTSN6shapes3RowIsLi3EEE")
!83 = !{!84, !89}
!84 = !DIDerivedType(tag: DW_TAG_member, name: "cells", scope: !82, file: !3, line: 5, baseType: !85, size: 48)
!85 = !DICompositeType(tag: DW_TAG_array_type, baseType: !86, size: 48, elements: !87)
!86 = !DIBasicType(name: "short", size: 16, encoding: DW_ATE_signed)
!87 = !{!88}
!88 = !DISubrange(count: 3)
!89 = !DIDerivedType(tag: DW_TAG_member, name: "used", scope: !82, file: !3, line: 5, baseType: !90, size: 5, offset: 48, flags: DIFlagBitField, extraData: i64 48)
!90 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!91 = !{!92, !93}
!92 = !DITemplateTypeParameter(name: "T", type: !86)
!93 = !DITemplateValueParameter(name: "N", type: !22, defaulted: true, value: i32 3)
!94 = !{i32 7, !"Dwarf Version", i32 5}
!95 = !{i32 2, !"Debug Info Version", i32 3}
!96 = !{i32 1, !"wchar_size", i32 4}
!97 = !{i32 7, !"PIC Level", i32 2}
!98 = !{i32 7, !"PIE Level", i32 2}
!99 = !{i32 7, !"uwtable", i32 1}
!100 = !DILocation(line: 0, scope: !48)
!101 = !DILocation(line: 22, column: 9, scope: !48)
!102 = !{!103, !103, i64 0}
!103 = !{!"int", !104, i64 0}
!104 = !{!"omnipotent char", !105, i64 0}
!105 = !{!"Simple C++ TBAA"}
!106 = !DILocation(line: 23, column: 5, scope: !48)
!107 = !{i64 961}
!108 = !DILocation(line: 24, column: 24, scope: !48)
!109 = !DILocation(line: 24, column: 11, scope: !48)
!110 = !{!111, !111, i64 0}
!111 = !{!"any pointer", !104, i64 0}
!112 = !DILocation(line: 25, column: 1, scope: !48)
!113 = !DILocation(line: 26, column: 5, scope: !48)
!114 = !DILocation(line: 0, scope: !62)
!115 = !DILocation(line: 27, column: 29, scope: !116)
!116 = distinct !DILexicalBlock(scope: !62, file: !3, line: 27, column: 5)
!117 = !DILocation(line: 27, column: 5, scope: !62)
!118 = !DILocation(line: 27, column: 92, scope: !116)
!119 = !DILocation(line: 27, column: 55, scope: !116)
!120 = !DILocation(line: 27, column: 43, scope: !116)
!121 = distinct !{!121, !117, !122, !123, !124}
!122 = !DILocation(line: 27, column: 107, scope: !62)
!123 = !{!"llvm.loop.mustprogress"}
!124 = !{!"llvm.loop.unroll.disable"}
!125 = !DILocation(line: 28, column: 39, scope: !48)
!126 = !DILocation(line: 28, column: 13, scope: !48)
!127 = !DILocation(line: 28, column: 5, scope: !48)
!128 = !DILocation(line: 29, column: 31, scope: !129)
!129 = distinct !DILexicalBlock(scope: !48, file: !3, line: 28, column: 68)
!130 = !DILocation(line: 29, column: 60, scope: !129)
!131 = !DILocation(line: 29, column: 54, scope: !129)
!132 = !DILocation(line: 29, column: 20, scope: !129)
!133 = !DILocation(line: 29, column: 13, scope: !129)
!134 = !DILocation(line: 30, column: 30, scope: !129)
!135 = !DILocation(line: 30, column: 20, scope: !129)
!136 = !{!137, !137, i64 0}
!137 = !{!"short", !104, i64 0}
!138 = !DILocation(line: 30, column: 13, scope: !129)
!139 = !DILocation(line: 32, column: 1, scope: !48)
!140 = !DILocation(line: 33, column: 18, scope: !64)
!141 = !DILocalVariable(name: "this", arg: 1, scope: !142, type: !148, flags: DIFlagArtificial | DIFlagObjectPointer)
!142 = distinct !DISubprogram(name: "Square", linkageName: "_ZN6shapes6SquareC2Ev", scope: !12, file: !3, line: 7, type: !143, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !146, retainedNodes: !147)
!143 = !DISubroutineType(types: !144)
!144 = !{null, !145}
!145 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!146 = !DISubprogram(name: "Square", scope: !12, type: !143, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!147 = !{!141}
!148 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64)
!149 = !DILocation(line: 0, scope: !142, inlinedAt: !150)
!150 = distinct !DILocation(line: 33, column: 18, scope: !64)
!151 = !DILocation(line: 7, column: 8, scope: !142, inlinedAt: !150)
!152 = !{!153, !153, i64 0}
!153 = !{!"vtable pointer", !105, i64 0}
!154 = !DILocation(line: 7, column: 32, scope: !142, inlinedAt: !150)
!155 = !{!156, !157, i64 8}
!156 = !{!"_ZTSN6shapes6SquareE", !157, i64 8}
!157 = !{!"double", !104, i64 0}
!158 = !DILocation(line: 33, column: 33, scope: !64)
!159 = !DILocation(line: 34, column: 1, scope: !64)
!160 = !DILocation(line: 33, column: 54, scope: !64)
!161 = !DILocation(line: 33, column: 88, scope: !162)
!162 = distinct !DILexicalBlock(scope: !48, file: !3, line: 33, column: 73)
!163 = !DILocation(line: 34, column: 1, scope: !48)
!164 = !DISubprogram(name: "consume", scope: !3, file: !3, line: 12, type: !165, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !167)
!165 = !DISubroutineType(types: !166)
!166 = !{!22, !22, null}
!167 = !{}
!168 = !DISubprogram(name: "widen", linkageName: "_Z5widenN6shapes4WideE", scope: !3, file: !3, line: 13, type: !169, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !167)
!169 = !DISubroutineType(types: !170)
!170 = !{!171, !171}
!171 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Wide", scope: !6, file: !3, line: 4, size: 256, flags: DIFlagTypePassByValue, elements: !172, identifier: "_ZTSN6shapes4WideE")
!172 = !{!173}
!173 = !DIDerivedType(tag: DW_TAG_member, name: "parts", scope: !171, file: !3, line: 4, baseType: !174, size: 256)
!174 = !DICompositeType(tag: DW_TAG_array_type, baseType: !7, size: 256, elements: !54)
!175 = distinct !DISubprogram(name: "~Shape", linkageName: "_ZN6shapes5ShapeD2Ev", scope: !15, file: !3, line: 6, type: !24, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !23, retainedNodes: !176)
!176 = !{!177}
!177 = !DILocalVariable(name: "this", arg: 1, scope: !175, type: !178, flags: DIFlagArtificial | DIFlagObjectPointer)
!178 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!179 = !DILocation(line: 0, scope: !175)
!180 = !DILocation(line: 6, column: 34, scope: !175)
!181 = distinct !DISubprogram(name: "~Square", linkageName: "_ZN6shapes6SquareD0Ev", scope: !12, file: !3, line: 7, type: !143, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !182, retainedNodes: !183)
!182 = !DISubprogram(name: "~Square", scope: !12, type: !143, containingType: !12, virtualIndex: 0, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!183 = !{!184}
!184 = !DILocalVariable(name: "this", arg: 1, scope: !181, type: !148, flags: DIFlagArtificial | DIFlagObjectPointer)
!185 = !DILocation(line: 0, scope: !181)
!186 = !DILocation(line: 7, column: 8, scope: !181)
!187 = distinct !DISubprogram(name: "area", linkageName: "_ZNK6shapes6Square4areaEv", scope: !12, file: !3, line: 7, type: !35, scopeLine: 7, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !34, retainedNodes: !188)
!188 = !{!189}
!189 = !DILocalVariable(name: "this", arg: 1, scope: !187, type: !190, flags: DIFlagArtificial | DIFlagObjectPointer)
!190 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !38, size: 64)
!191 = !DILocation(line: 0, scope: !187)
!192 = !DILocation(line: 7, column: 82, scope: !187)
!193 = !DILocation(line: 7, column: 87, scope: !187)
!194 = !DILocation(line: 7, column: 75, scope: !187)
