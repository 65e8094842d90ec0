; ModuleID = 'llvm-10.bc'
source_filename = "sample.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%"struct.shapes::Row" = type { [3 x i16], i8 }
%"struct.shapes::Wide" = type { [4 x i64] }
%"struct.shapes::Square" = type { %"struct.shapes::Shape", double }
%"struct.shapes::Shape" = type { i32 (...)** }

$_ZN6shapes6SquareC2Ev = comdat any

$_ZN6shapes5ShapeD2Ev = comdat any

$_ZN6shapes5ShapeC2Ev = comdat any

$_ZN6shapes6SquareD0Ev = comdat any

$_ZNK6shapes6Square4areaEv = comdat any

$_ZN6shapes5ShapeD0Ev = comdat any

$_ZTW3row = comdat any

$_ZTVN6shapes6SquareE = comdat any

$_ZTSN6shapes6SquareE = comdat any

$_ZTSN6shapes5ShapeE = comdat any

$_ZTIN6shapes5ShapeE = comdat any

$_ZTIN6shapes6SquareE = comdat any

$_ZTVN6shapes5ShapeE = comdat any

@row = dso_local thread_local global %"struct.shapes::Row" { [3 x i16] [i16 1, i16 2, i16 3], i8 4 }, align 4, !dbg !0
@precise = dso_local global x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD, align 16, !dbg !27
@huge = dso_local local_unnamed_addr global i128 -3541774862152233910272, align 16, !dbg !30
@_ZZ5countPiN6shapes4SideEDv4_iE7targets = internal unnamed_addr constant [2 x i8*] [i8* blockaddress(@_Z5countPiN6shapes4SideEDv4_i, %add), i8* blockaddress(@_Z5countPiN6shapes4SideEDv4_i, %done)], align 16, !dbg !33
@constinit = private unnamed_addr constant [4 x i64] [i64 1, i64 2, i64 3, i64 4], align 8
@_ZL5words = internal unnamed_addr constant [2 x i8*] [i8* getelementptr inbounds ([4 x i8], [4 x i8]* @.str, i32 0, i32 0), i8* getelementptr inbounds ([4 x i8], [4 x i8]* @.str.1, i32 0, i64 1)], align 16, !dbg !84
@_ZTIi = external dso_local constant i8*
@.str = private unnamed_addr constant [4 x i8] c"one\00", align 1
@.str.1 = private unnamed_addr constant [4 x i8] c"two\00", align 1
@_ZTVN6shapes6SquareE = linkonce_odr dso_local unnamed_addr constant { [5 x i8*] } { [5 x i8*] [i8* null, i8* bitcast ({ i8*, i8*, i8* }* @_ZTIN6shapes6SquareE to i8*), i8* bitcast (void (%"struct.shapes::Shape"*)* @_ZN6shapes5ShapeD2Ev to i8*), i8* bitcast (void (%"struct.shapes::Square"*)* @_ZN6shapes6SquareD0Ev to i8*), i8* bitcast (double (%"struct.shapes::Square"*)* @_ZNK6shapes6Square4areaEv to i8*)] }, comdat, align 8
@_ZTVN10__cxxabiv120__si_class_type_infoE = external dso_local global i8*
@_ZTSN6shapes6SquareE = linkonce_odr dso_local constant [17 x i8] c"N6shapes6SquareE\00", comdat, align 1
@_ZTVN10__cxxabiv117__class_type_infoE = external dso_local global i8*
@_ZTSN6shapes5ShapeE = linkonce_odr dso_local constant [16 x i8] c"N6shapes5ShapeE\00", comdat, align 1
@_ZTIN6shapes5ShapeE = linkonce_odr dso_local constant { i8*, i8* } { i8* bitcast (i8** getelementptr inbounds (i8*, i8** @_ZTVN10__cxxabiv117__class_type_infoE, i64 2) to i8*), i8* getelementptr inbounds ([16 x i8], [16 x i8]* @_ZTSN6shapes5ShapeE, i32 0, i32 0) }, comdat, align 8
@_ZTIN6shapes6SquareE = linkonce_odr dso_local constant { i8*, i8*, i8* } { i8* bitcast (i8** getelementptr inbounds (i8*, i8** @_ZTVN10__cxxabiv120__si_class_type_infoE, i64 2) to i8*), i8* getelementptr inbounds ([17 x i8], [17 x i8]* @_ZTSN6shapes6SquareE, i32 0, i32 0), i8* bitcast ({ i8*, i8* }* @_ZTIN6shapes5ShapeE to i8*) }, comdat, align 8
@_ZTVN6shapes5ShapeE = linkonce_odr dso_local unnamed_addr constant { [5 x i8*] } { [5 x i8*] [i8* null, i8* bitcast ({ i8*, i8* }* @_ZTIN6shapes5ShapeE to i8*), i8* bitcast (void (%"struct.shapes::Shape"*)* @_ZN6shapes5ShapeD2Ev to i8*), i8* bitcast (void (%"struct.shapes::Shape"*)* @_ZN6shapes5ShapeD0Ev to i8*), i8* bitcast (void ()* @__cxa_pure_virtual to i8*)] }, comdat, align 8

@other_name = dso_local alias x86_fp80, x86_fp80* @precise

; Function Attrs: uwtable
define dso_local i32 @_Z5countPiN6shapes4SideEDv4_i(i32* nocapture %total, i64 %side, <4 x i32> %lanes) #0 personality i8* bitcast (i32 (...)* @__gxx_personality_v0 to i8*) !dbg !35 {
entry:
  %expected = alloca i32, align 4
  %agg.tmp = alloca %"struct.shapes::Wide", align 8
  %square = alloca %"struct.shapes::Square", align 8
  call void @llvm.dbg.value(metadata i32* %total, metadata !42, metadata !DIExpression()), !dbg !108
  call void @llvm.dbg.value(metadata i64 %side, metadata !43, metadata !DIExpression()), !dbg !108
  call void @llvm.dbg.value(metadata <4 x i32> %lanes, metadata !44, metadata !DIExpression()), !dbg !108
  call void @llvm.dbg.value(metadata i32 0, metadata !45, metadata !DIExpression()), !dbg !108
  store i32 0, i32* %expected, align 4, !dbg !109, !tbaa !110
  call void @llvm.dbg.value(metadata i32* %expected, metadata !45, metadata !DIExpression(DW_OP_deref)), !dbg !108
  call void @llvm.dbg.value(metadata i32* %expected, metadata !45, metadata !DIExpression(DW_OP_deref)), !dbg !108
  call void asm "incl $0", "=*m,*m,~{dirflag},~{fpsr},~{flags}"(i32* nonnull %expected, i32* nonnull %expected) #9, !dbg !114, !srcloc !115
  %cmp = icmp eq i64 %side, -1, !dbg !116
  %idxprom = zext i1 %cmp to i64, !dbg !117
  %arrayidx = getelementptr inbounds [2 x i8*], [2 x i8*]* @_ZZ5countPiN6shapes4SideEDv4_iE7targets, i64 0, i64 %idxprom, !dbg !117
  %0 = load i8*, i8** %arrayidx, align 8, !dbg !117, !tbaa !118
  indirectbr i8* %0, [label %add, label %done]

add:                                              ; preds = %entry
  call void @llvm.dbg.label(metadata !77), !dbg !120
  %1 = load i32, i32* %expected, align 4, !dbg !121
  call void @llvm.dbg.value(metadata i32 %1, metadata !45, metadata !DIExpression()), !dbg !108
  %2 = cmpxchg weak i32* %total, i32 %1, i32 1 acq_rel acquire, !dbg !121
  %3 = extractvalue { i32, i1 } %2, 1, !dbg !121
  br i1 %3, label %cmpxchg.continue, label %cmpxchg.store_expected, !dbg !121

cmpxchg.store_expected:                           ; preds = %add
  %4 = extractvalue { i32, i1 } %2, 0, !dbg !121
  call void @llvm.dbg.value(metadata i32 %4, metadata !45, metadata !DIExpression()), !dbg !108
  store i32 %4, i32* %expected, align 4, !dbg !121
  br label %cmpxchg.continue, !dbg !121

cmpxchg.continue:                                 ; preds = %cmpxchg.store_expected, %add
  call void @llvm.dbg.value(metadata i32 0, metadata !46, metadata !DIExpression()), !dbg !122
  call void @llvm.dbg.value(metadata <4 x i32> %lanes, metadata !44, metadata !DIExpression()), !dbg !108
  %5 = load i32, i32* %total, align 4, !dbg !123, !tbaa !110
  %cmp120 = icmp sgt i32 %5, 0, !dbg !125
  br i1 %cmp120, label %for.body.lr.ph, label %for.end, !dbg !126

for.body.lr.ph:                                   ; preds = %cmpxchg.continue
  %6 = load i32, i32* %total, align 4, !dbg !127, !tbaa !110
  br label %for.body, !dbg !126

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %lanes.addr.022 = phi <4 x i32> [ %lanes, %for.body.lr.ph ], [ %shuffle, %for.body ]
  %turn.021 = phi i32 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  call void @llvm.dbg.value(metadata <4 x i32> %lanes.addr.022, metadata !44, metadata !DIExpression()), !dbg !108
  call void @llvm.dbg.value(metadata i32 %turn.021, metadata !46, metadata !DIExpression()), !dbg !122
  %add2 = add <4 x i32> %lanes.addr.022, <i32 7, i32 undef, i32 7, i32 undef>, !dbg !128
  %shuffle = shufflevector <4 x i32> %lanes.addr.022, <4 x i32> %add2, <4 x i32> <i32 1, i32 4, i32 3, i32 6>, !dbg !129
  call void @llvm.dbg.value(metadata <4 x i32> %shuffle, metadata !44, metadata !DIExpression()), !dbg !108
  %inc = add nuw nsw i32 %turn.021, 1, !dbg !130
  call void @llvm.dbg.value(metadata i32 %inc, metadata !46, metadata !DIExpression()), !dbg !122
  %cmp1 = icmp slt i32 %inc, %6, !dbg !125
  br i1 %cmp1, label %for.body, label %for.end, !dbg !126, !llvm.loop !131

for.end:                                          ; preds = %for.body, %cmpxchg.continue
  %lanes.addr.0.lcssa = phi <4 x i32> [ %lanes, %cmpxchg.continue ], [ %shuffle, %for.body ]
  call void @llvm.dbg.value(metadata <4 x i32> %lanes.addr.0.lcssa, metadata !44, metadata !DIExpression()), !dbg !108
  %vecext = extractelement <4 x i32> %lanes.addr.0.lcssa, i32 2, !dbg !133
  %7 = atomicrmw add i32* %total, i32 %vecext monotonic, !dbg !134
  switch i32 %7, label %done [
    i32 1, label %sw.bb
    i32 9, label %sw.bb7
  ], !dbg !135

sw.bb:                                            ; preds = %for.end
  call void @_Z5widenN6shapes4WideE(%"struct.shapes::Wide"* nonnull sret %agg.tmp, %"struct.shapes::Wide"* byval(%"struct.shapes::Wide") align 8 bitcast ([4 x i64]* @constinit to %"struct.shapes::Wide"*)), !dbg !136
  %8 = load i32, i32* %expected, align 4, !dbg !138, !tbaa !110
  call void @llvm.dbg.value(metadata i32 %8, metadata !45, metadata !DIExpression()), !dbg !108
  %idxprom5 = sext i32 %8 to i64, !dbg !139
  %arrayidx6 = getelementptr inbounds [2 x i8*], [2 x i8*]* @_ZL5words, i64 0, i64 %idxprom5, !dbg !139
  %9 = load i8*, i8** %arrayidx6, align 8, !dbg !139, !tbaa !118
  %call = call i32 (i32, ...) @consume(i32 2, %"struct.shapes::Wide"* nonnull byval(%"struct.shapes::Wide") align 8 %agg.tmp, i8* %9), !dbg !140
  br label %return, !dbg !141

sw.bb7:                                           ; preds = %for.end
  %10 = load i32, i32* %expected, align 4, !dbg !142, !tbaa !110
  call void @llvm.dbg.value(metadata i32 %10, metadata !45, metadata !DIExpression()), !dbg !108
  %idxprom8 = sext i32 %10 to i64, !dbg !143
  %arrayidx9 = getelementptr inbounds %"struct.shapes::Row", %"struct.shapes::Row"* @row, i64 0, i32 0, i64 %idxprom8, !dbg !143
  %11 = load i16, i16* %arrayidx9, align 2, !dbg !143, !tbaa !144
  %conv = sext i16 %11 to i32, !dbg !143
  br label %return, !dbg !146

done:                                             ; preds = %for.end, %entry
  call void @llvm.dbg.label(metadata !78), !dbg !147
  call void @llvm.dbg.declare(metadata %"struct.shapes::Square"* %square, metadata !48, metadata !DIExpression()), !dbg !148
  call void @_ZN6shapes6SquareC2Ev(%"struct.shapes::Square"* nonnull %square) #9, !dbg !148
  %call10 = invoke i32 (i32, ...) @consume(i32 1, %"struct.shapes::Square"* nonnull %square)
          to label %invoke.cont unwind label %lpad, !dbg !149

invoke.cont:                                      ; preds = %done
  %12 = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %square, i64 0, i32 0, !dbg !150
  call void @_ZN6shapes5ShapeD2Ev(%"struct.shapes::Shape"* nonnull %12) #9, !dbg !150
  br label %return

lpad:                                             ; preds = %done
  %13 = landingpad { i8*, i32 }
          cleanup
          catch i8* bitcast (i8** @_ZTIi to i8*), !dbg !151
  %14 = extractvalue { i8*, i32 } %13, 1, !dbg !151
  %15 = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %square, i64 0, i32 0, !dbg !150
  call void @_ZN6shapes5ShapeD2Ev(%"struct.shapes::Shape"* nonnull %15) #9, !dbg !150
  %16 = call i32 @llvm.eh.typeid.for(i8* bitcast (i8** @_ZTIi to i8*)) #9, !dbg !152
  %matches = icmp eq i32 %14, %16, !dbg !152
  br i1 %matches, label %catch, label %eh.resume, !dbg !152

catch:                                            ; preds = %lpad
  %17 = extractvalue { i8*, i32 } %13, 0, !dbg !151
  %18 = call i8* @__cxa_begin_catch(i8* %17) #9, !dbg !152
  %19 = bitcast i8* %18 to i32*, !dbg !152
  %20 = load i32, i32* %19, align 4, !dbg !152, !tbaa !110
  call void @llvm.dbg.value(metadata i32 %20, metadata !76, metadata !DIExpression()), !dbg !108
  call void @__cxa_end_catch() #9, !dbg !153
  br label %return

return:                                           ; preds = %catch, %invoke.cont, %sw.bb7, %sw.bb
  %retval.0 = phi i32 [ %call10, %invoke.cont ], [ %20, %catch ], [ %conv, %sw.bb7 ], [ %call, %sw.bb ], !dbg !108
  ret i32 %retval.0, !dbg !155

eh.resume:                                        ; preds = %lpad
  resume { i8*, i32 } %13, !dbg !152
}

; Function Attrs: nounwind readnone speculatable willreturn
declare void @llvm.dbg.declare(metadata, metadata, metadata) #1

; Function Attrs: nounwind readnone speculatable willreturn
declare void @llvm.dbg.label(metadata) #1

declare !dbg !22 dso_local i32 @consume(i32, ...) local_unnamed_addr #2

declare !dbg !12 dso_local void @_Z5widenN6shapes4WideE(%"struct.shapes::Wide"* sret, %"struct.shapes::Wide"* byval(%"struct.shapes::Wide") align 8) local_unnamed_addr #2

; Function Attrs: inlinehint nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes6SquareC2Ev(%"struct.shapes::Square"* %this) unnamed_addr #3 comdat align 2 !dbg !156 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Square"* %this, metadata !162, metadata !DIExpression()), !dbg !164
  %0 = getelementptr %"struct.shapes::Square", %"struct.shapes::Square"* %this, i64 0, i32 0, !dbg !165
  call void @_ZN6shapes5ShapeC2Ev(%"struct.shapes::Shape"* %0) #9, !dbg !165
  %1 = getelementptr %"struct.shapes::Square", %"struct.shapes::Square"* %this, i64 0, i32 0, i32 0, !dbg !165
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [5 x i8*] }, { [5 x i8*] }* @_ZTVN6shapes6SquareE, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %1, align 8, !dbg !165, !tbaa !166
  %side = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %this, i64 0, i32 1, !dbg !168
  store double 1.500000e+00, double* %side, align 8, !dbg !168, !tbaa !169
  ret void, !dbg !165
}

declare dso_local i32 @__gxx_personality_v0(...)

; Function Attrs: nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes5ShapeD2Ev(%"struct.shapes::Shape"* %this) unnamed_addr #4 comdat align 2 !dbg !172 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Shape"* %this, metadata !174, metadata !DIExpression()), !dbg !176
  ret void, !dbg !177
}

; Function Attrs: nounwind readnone
declare i32 @llvm.eh.typeid.for(i8*) #5

declare dso_local i8* @__cxa_begin_catch(i8*) local_unnamed_addr

declare dso_local void @__cxa_end_catch() local_unnamed_addr

; Function Attrs: inlinehint nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes5ShapeC2Ev(%"struct.shapes::Shape"* %this) unnamed_addr #3 comdat align 2 !dbg !178 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Shape"* %this, metadata !181, metadata !DIExpression()), !dbg !182
  %0 = getelementptr %"struct.shapes::Shape", %"struct.shapes::Shape"* %this, i64 0, i32 0, !dbg !183
  store i32 (...)** bitcast (i8** getelementptr inbounds ({ [5 x i8*] }, { [5 x i8*] }* @_ZTVN6shapes5ShapeE, i64 0, inrange i32 0, i64 2) to i32 (...)**), i32 (...)*** %0, align 8, !dbg !183, !tbaa !166
  ret void, !dbg !183
}

; Function Attrs: inlinehint nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes6SquareD0Ev(%"struct.shapes::Square"* %this) unnamed_addr #3 comdat align 2 !dbg !184 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Square"* %this, metadata !187, metadata !DIExpression()), !dbg !188
  %0 = getelementptr %"struct.shapes::Square", %"struct.shapes::Square"* %this, i64 0, i32 0, !dbg !189
  call void @_ZN6shapes5ShapeD2Ev(%"struct.shapes::Shape"* %0) #9, !dbg !189
  %1 = bitcast %"struct.shapes::Square"* %this to i8*, !dbg !189
  call void @_ZdlPv(i8* %1) #10, !dbg !189
  ret void, !dbg !189
}

; Function Attrs: nounwind uwtable
define linkonce_odr dso_local double @_ZNK6shapes6Square4areaEv(%"struct.shapes::Square"* %this) unnamed_addr #4 comdat align 2 !dbg !190 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Square"* %this, metadata !192, metadata !DIExpression()), !dbg !194
  %side = getelementptr inbounds %"struct.shapes::Square", %"struct.shapes::Square"* %this, i64 0, i32 1, !dbg !195
  %0 = load double, double* %side, align 8, !dbg !195, !tbaa !169
  %mul = fmul double %0, %0, !dbg !196
  ret double %mul, !dbg !197
}

; Function Attrs: nounwind uwtable
define linkonce_odr dso_local void @_ZN6shapes5ShapeD0Ev(%"struct.shapes::Shape"* %this) unnamed_addr #4 comdat align 2 !dbg !198 {
entry:
  call void @llvm.dbg.value(metadata %"struct.shapes::Shape"* %this, metadata !200, metadata !DIExpression()), !dbg !201
  call void @llvm.trap() #11, !dbg !202
  unreachable, !dbg !202
}

declare dso_local void @__cxa_pure_virtual() unnamed_addr

; Function Attrs: cold noreturn nounwind
declare void @llvm.trap() #6

; Function Attrs: nobuiltin nounwind
declare dso_local void @_ZdlPv(i8*) local_unnamed_addr #7

; Function Attrs: uwtable
define weak_odr hidden %"struct.shapes::Row"* @_ZTW3row() local_unnamed_addr #8 comdat {
  ret %"struct.shapes::Row"* @row
}

; Function Attrs: nounwind readnone speculatable willreturn
declare void @llvm.dbg.value(metadata, metadata, metadata) #1

attributes #0 = { uwtable "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="none" "less-precise-fpmad"="false" "min-legal-vector-width"="128" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="none" "less-precise-fpmad"="false" "no-infs-fp-math"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #3 = { inlinehint nounwind uwtable "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="none" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #4 = { nounwind uwtable "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="none" "less-precise-fpmad"="false" "min-legal-vector-width"="0" "no-infs-fp-math"="false" "no-jump-tables"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #5 = { nounwind readnone }
attributes #6 = { cold noreturn nounwind }
attributes #7 = { nobuiltin nounwind "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="none" "less-precise-fpmad"="false" "no-infs-fp-math"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #8 = { uwtable "correctly-rounded-divide-sqrt-fp-math"="false" "disable-tail-calls"="false" "frame-pointer"="none" "less-precise-fpmad"="false" "no-infs-fp-math"="false" "no-nans-fp-math"="false" "no-signed-zeros-fp-math"="false" "no-trapping-math"="false" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "unsafe-fp-math"="false" "use-soft-float"="false" }
attributes #9 = { nounwind }
attributes #10 = { builtin nounwind }
attributes #11 = { noreturn nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!105, !106, !107}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "row", scope: !2, file: !3, line: 14, type: !93, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !4, retainedTypes: !11, globals: !26, imports: !91, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "sample.cpp", directory: ".")
!4 = !{!5}
!5 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "Side", scope: !6, file: !3, line: 3, baseType: !7, size: 64, flags: DIFlagEnumClass, elements: !8, identifier: "_ZTSN6shapes4SideE")
!6 = !DINamespace(name: "shapes", scope: null)
!7 = !DIBasicType(name: "long int", size: 64, encoding: DW_ATE_signed)
!8 = !{!9, !10}
!9 = !DIEnumerator(name: "left", value: -1)
!10 = !DIEnumerator(name: "right", value: 1099511627776)
!11 = !{!12, !22}
!12 = !DISubprogram(name: "widen", linkageName: "_Z5widenN6shapes4WideE", scope: !3, file: !3, line: 13, type: !13, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !21)
!13 = !DISubroutineType(types: !14)
!14 = !{!15, !15}
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Wide", scope: !6, file: !3, line: 4, size: 256, flags: DIFlagTypePassByValue, elements: !16, identifier: "_ZTSN6shapes4WideE")
!16 = !{!17}
!17 = !DIDerivedType(tag: DW_TAG_member, name: "parts", scope: !15, file: !3, line: 4, baseType: !18, size: 256)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !7, size: 256, elements: !19)
!19 = !{!20}
!20 = !DISubrange(count: 4)
!21 = !{}
!22 = !DISubprogram(name: "consume", scope: !3, file: !3, line: 12, type: !23, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized, retainedNodes: !21)
!23 = !DISubroutineType(types: !24)
!24 = !{!25, !25, null}
!25 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!26 = !{!0, !27, !30, !33, !84}
!27 = !DIGlobalVariableExpression(var: !28, expr: !DIExpression())
!28 = distinct !DIGlobalVariable(name: "precise", scope: !2, file: !3, line: 16, type: !29, isLocal: false, isDefinition: true)
!29 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "huge", scope: !2, file: !3, line: 17, type: !32, isLocal: false, isDefinition: true)
!32 = !DIBasicType(name: "__int128", size: 128, encoding: DW_ATE_signed)
!33 = !DIGlobalVariableExpression(var: !34, expr: !DIExpression())
!34 = distinct !DIGlobalVariable(name: "targets", scope: !35, file: !3, line: 21, type: !79, isLocal: true, isDefinition: true)
!35 = distinct !DISubprogram(name: "count", linkageName: "_Z5countPiN6shapes4SideEDv4_i", scope: !3, file: !3, line: 20, type: !36, scopeLine: 20, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !41)
!36 = !DISubroutineType(types: !37)
!37 = !{!25, !38, !5, !39}
!38 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !25, size: 64)
!39 = !DIDerivedType(tag: DW_TAG_typedef, name: "Lanes", file: !3, line: 10, baseType: !40)
!40 = !DICompositeType(tag: DW_TAG_array_type, baseType: !25, size: 128, flags: DIFlagVector, elements: !19)
!41 = !{!42, !43, !44, !45, !46, !48, !76, !77, !78}
!42 = !DILocalVariable(name: "total", arg: 1, scope: !35, file: !3, line: 20, type: !38)
!43 = !DILocalVariable(name: "side", arg: 2, scope: !35, file: !3, line: 20, type: !5)
!44 = !DILocalVariable(name: "lanes", arg: 3, scope: !35, file: !3, line: 20, type: !39)
!45 = !DILocalVariable(name: "expected", scope: !35, file: !3, line: 22, type: !25)
!46 = !DILocalVariable(name: "turn", scope: !47, file: !3, line: 27, type: !25)
!47 = distinct !DILexicalBlock(scope: !35, file: !3, line: 27, column: 5)
!48 = !DILocalVariable(name: "square", scope: !49, file: !3, line: 33, type: !50)
!49 = distinct !DILexicalBlock(scope: !35, file: !3, line: 33, column: 9)
!50 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Square", scope: !6, file: !3, line: 7, size: 128, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !51, vtableHolder: !53, identifier: "_ZTSN6shapes6SquareE")
!51 = !{!52, !70, !71}
!52 = !DIDerivedType(tag: DW_TAG_inheritance, scope: !50, baseType: !53, extraData: i32 0)
!53 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Shape", scope: !6, file: !3, line: 6, size: 64, flags: DIFlagTypePassByReference | DIFlagNonTrivial, elements: !54, vtableHolder: !53, identifier: "_ZTSN6shapes5ShapeE")
!54 = !{!55, !60, !64}
!55 = !DIDerivedType(tag: DW_TAG_member, name: "_vptr$Shape", scope: !3, file: !3, baseType: !56, size: 64, flags: DIFlagArtificial)
!56 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !57, size: 64)
!57 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "__vtbl_ptr_type", baseType: !58, size: 64)
!58 = !DISubroutineType(types: !59)
!59 = !{!25}
!60 = !DISubprogram(name: "~Shape", scope: !53, file: !3, line: 6, type: !61, scopeLine: 6, containingType: !53, virtualIndex: 0, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!61 = !DISubroutineType(types: !62)
!62 = !{null, !63}
!63 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !53, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!64 = !DISubprogram(name: "area", linkageName: "_ZNK6shapes5Shape4areaEv", scope: !53, file: !3, line: 6, type: !65, scopeLine: 6, containingType: !53, virtualIndex: 2, flags: DIFlagPrototyped, spFlags: DISPFlagPureVirtual | DISPFlagOptimized)
!65 = !DISubroutineType(types: !66)
!66 = !{!67, !68}
!67 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!68 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !69, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!69 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !53)
!70 = !DIDerivedType(tag: DW_TAG_member, name: "side", scope: !50, file: !3, line: 7, baseType: !67, size: 64, offset: 64)
!71 = !DISubprogram(name: "area", linkageName: "_ZNK6shapes6Square4areaEv", scope: !50, file: !3, line: 7, type: !72, scopeLine: 7, containingType: !50, virtualIndex: 2, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!72 = !DISubroutineType(types: !73)
!73 = !{!67, !74}
!74 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !75, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!75 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !50)
!76 = !DILocalVariable(name: "code", scope: !35, file: !3, line: 33, type: !25)
!77 = !DILabel(scope: !35, name: "add", file: !3, line: 25)
!78 = !DILabel(scope: !35, name: "done", file: !3, line: 32)
!79 = !DICompositeType(tag: DW_TAG_array_type, baseType: !80, size: 128, elements: !82)
!80 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !81)
!81 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!82 = !{!83}
!83 = !DISubrange(count: 2)
!84 = !DIGlobalVariableExpression(var: !85, expr: !DIExpression())
!85 = distinct !DIGlobalVariable(name: "words", linkageName: "_ZL5words", scope: !2, file: !3, line: 15, type: !86, isLocal: true, isDefinition: true)
!86 = !DICompositeType(tag: DW_TAG_array_type, baseType: !87, size: 128, elements: !82)
!87 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !88)
!88 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !89, size: 64)
!89 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !90)
!90 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!91 = !{!92}
!92 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !2, entity: !6, file: !3, line: 9)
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
!104 = !DITemplateValueParameter(name: "N", type: !25, value: i32 3)
!105 = !{i32 7, !"Dwarf Version", i32 4}
!106 = !{i32 2, !"Debug Info Version", i32 3}
!107 = !{i32 1, !"wchar_size", i32 4}
!108 = !DILocation(line: 0, scope: !35)
!109 = !DILocation(line: 22, column: 9, scope: !35)
!110 = !{!111, !111, i64 0}
!111 = !{!"int", !112, i64 0}
!112 = !{!"omnipotent char", !113, i64 0}
!113 = !{!"Simple C++ TBAA"}
!114 = !DILocation(line: 23, column: 5, scope: !35)
!115 = !{i32 961}
!116 = !DILocation(line: 24, column: 24, scope: !35)
!117 = !DILocation(line: 24, column: 11, scope: !35)
!118 = !{!119, !119, i64 0}
!119 = !{!"any pointer", !112, i64 0}
!120 = !DILocation(line: 25, column: 1, scope: !35)
!121 = !DILocation(line: 26, column: 5, scope: !35)
!122 = !DILocation(line: 0, scope: !47)
!123 = !DILocation(line: 27, column: 31, scope: !124)
!124 = distinct !DILexicalBlock(scope: !47, file: !3, line: 27, column: 5)
!125 = !DILocation(line: 27, column: 29, scope: !124)
!126 = !DILocation(line: 27, column: 5, scope: !47)
!127 = !DILocation(line: 0, scope: !124)
!128 = !DILocation(line: 27, column: 92, scope: !124)
!129 = !DILocation(line: 27, column: 55, scope: !124)
!130 = !DILocation(line: 27, column: 43, scope: !124)
!131 = distinct !{!131, !126, !132}
!132 = !DILocation(line: 27, column: 107, scope: !47)
!133 = !DILocation(line: 28, column: 39, scope: !35)
!134 = !DILocation(line: 28, column: 13, scope: !35)
!135 = !DILocation(line: 28, column: 5, scope: !35)
!136 = !DILocation(line: 29, column: 31, scope: !137)
!137 = distinct !DILexicalBlock(scope: !35, file: !3, line: 28, column: 68)
!138 = !DILocation(line: 29, column: 60, scope: !137)
!139 = !DILocation(line: 29, column: 54, scope: !137)
!140 = !DILocation(line: 29, column: 20, scope: !137)
!141 = !DILocation(line: 29, column: 13, scope: !137)
!142 = !DILocation(line: 30, column: 30, scope: !137)
!143 = !DILocation(line: 30, column: 20, scope: !137)
!144 = !{!145, !145, i64 0}
!145 = !{!"short", !112, i64 0}
!146 = !DILocation(line: 30, column: 13, scope: !137)
!147 = !DILocation(line: 32, column: 1, scope: !35)
!148 = !DILocation(line: 33, column: 18, scope: !49)
!149 = !DILocation(line: 33, column: 33, scope: !49)
!150 = !DILocation(line: 33, column: 54, scope: !35)
!151 = !DILocation(line: 34, column: 1, scope: !49)
!152 = !DILocation(line: 33, column: 54, scope: !49)
!153 = !DILocation(line: 33, column: 88, scope: !154)
!154 = distinct !DILexicalBlock(scope: !35, file: !3, line: 33, column: 73)
!155 = !DILocation(line: 34, column: 1, scope: !35)
!156 = distinct !DISubprogram(name: "Square", linkageName: "_ZN6shapes6SquareC2Ev", scope: !50, file: !3, line: 7, type: !157, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !160, retainedNodes: !161)
!157 = !DISubroutineType(types: !158)
!158 = !{null, !159}
!159 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !50, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!160 = !DISubprogram(name: "Square", scope: !50, type: !157, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!161 = !{!162}
!162 = !DILocalVariable(name: "this", arg: 1, scope: !156, type: !163, flags: DIFlagArtificial | DIFlagObjectPointer)
!163 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !50, size: 64)
!164 = !DILocation(line: 0, scope: !156)
!165 = !DILocation(line: 7, column: 8, scope: !156)
!166 = !{!167, !167, i64 0}
!167 = !{!"vtable pointer", !113, i64 0}
!168 = !DILocation(line: 7, column: 32, scope: !156)
!169 = !{!170, !171, i64 8}
!170 = !{!"_ZTSN6shapes6SquareE", !171, i64 8}
!171 = !{!"double", !112, i64 0}
!172 = distinct !DISubprogram(name: "~Shape", linkageName: "_ZN6shapes5ShapeD2Ev", scope: !53, file: !3, line: 6, type: !61, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !60, retainedNodes: !173)
!173 = !{!174}
!174 = !DILocalVariable(name: "this", arg: 1, scope: !172, type: !175, flags: DIFlagArtificial | DIFlagObjectPointer)
!175 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !53, size: 64)
!176 = !DILocation(line: 0, scope: !172)
!177 = !DILocation(line: 6, column: 34, scope: !172)
!178 = distinct !DISubprogram(name: "Shape", linkageName: "_ZN6shapes5ShapeC2Ev", scope: !53, file: !3, line: 6, type: !61, scopeLine: 6, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !179, retainedNodes: !180)
!179 = !DISubprogram(name: "Shape", scope: !53, type: !61, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!180 = !{!181}
!181 = !DILocalVariable(name: "this", arg: 1, scope: !178, type: !175, flags: DIFlagArtificial | DIFlagObjectPointer)
!182 = !DILocation(line: 0, scope: !178)
!183 = !DILocation(line: 6, column: 8, scope: !178)
!184 = distinct !DISubprogram(name: "~Square", linkageName: "_ZN6shapes6SquareD0Ev", scope: !50, file: !3, line: 7, type: !157, scopeLine: 7, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !185, retainedNodes: !186)
!185 = !DISubprogram(name: "~Square", scope: !50, type: !157, containingType: !50, virtualIndex: 0, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagOptimized)
!186 = !{!187}
!187 = !DILocalVariable(name: "this", arg: 1, scope: !184, type: !163, flags: DIFlagArtificial | DIFlagObjectPointer)
!188 = !DILocation(line: 0, scope: !184)
!189 = !DILocation(line: 7, column: 8, scope: !184)
!190 = distinct !DISubprogram(name: "area", linkageName: "_ZNK6shapes6Square4areaEv", scope: !50, file: !3, line: 7, type: !72, scopeLine: 7, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !71, retainedNodes: !191)
!191 = !{!192}
!192 = !DILocalVariable(name: "this", arg: 1, scope: !190, type: !193, flags: DIFlagArtificial | DIFlagObjectPointer)
!193 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !75, size: 64)
!194 = !DILocation(line: 0, scope: !190)
!195 = !DILocation(line: 7, column: 82, scope: !190)
!196 = !DILocation(line: 7, column: 87, scope: !190)
!197 = !DILocation(line: 7, column: 75, scope: !190)
!198 = distinct !DISubprogram(name: "~Shape", linkageName: "_ZN6shapes5ShapeD0Ev", scope: !53, file: !3, line: 6, type: !61, scopeLine: 6, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, declaration: !60, retainedNodes: !199)
!199 = !{!200}
!200 = !DILocalVariable(name: "this", arg: 1, scope: !198, type: !175, flags: DIFlagArtificial | DIFlagObjectPointer)
!201 = !DILocation(line: 0, scope: !198)
!202 = !DILocation(line: 6, column: 33, scope: !198)
