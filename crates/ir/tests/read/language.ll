source_filename = "every \22form\22.c"
target datalayout = "e-m:e-p1:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm "nop"

%pair = type { i32, ptr }
%"needs quotes" = type <{ i8, %pair }>
%0 = type opaque
%empty = type {}

$group = comdat largest
$own = comdat any

@0 = private unnamed_addr constant [5 x i8] c"a\00\5C\FF\22", align 1
@own = linkonce_odr hidden global i1 true, section "data", partition "part", comdat, align 8, !note !0 #0
@outside = external dso_local thread_local(initialexec) addrspace(1) global %0
@maybe = extern_weak dllimport global i8, code_model "large", no_sanitize_address
@words = thread_local local_unnamed_addr externally_initialized global [3 x i16] [i16 1, i16 -2, i16 3], comdat($group)
@mixed = global [2 x i64] [i64 1, i64 ptrtoint (ptr @0 to i64)]
@nested = global %"needs quotes" <{ i8 -128, %pair { i32 undef, ptr @nested } }>
@nothing = common global { %empty, [0 x i8], <2 x ptr> } zeroinitializer
@wide = global { i128, i200 } { i128 -1, i200 -803469022129495137770981046170581301261101496891396417650688 }
@small = global { half, bfloat, float, float } { half 0xH3C00, bfloat 0xR3F80, float 1.500000e+00, float 0x7FF4000000000000 }
@large = global { x86_fp80, fp128 } { x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000 }
@doubles = global [3 x double] [double -0.000000e+00, double 1.000000e+100, double 0x3FD5555555555555]
@pairs = global ppc_fp128 0xM3FF00000000000000000000000000000
@lanes = global { <2 x i8>, <4 x i8> } { <2 x i8> <i8 1, i8 poison>, <4 x i8> splat (i8 7) }
@field = global ptr getelementptr inbounds nuw inrange(-8, 8) (%pair, ptr @nested, i64 0, i32 1)
@offset = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @flow to i64), i64 ptrtoaddr (ptr @0 to i64)) to i32)
@casts = global [2 x ptr] [ptr addrspacecast (ptr addrspace(1) @outside to ptr), ptr inttoptr (i64 8 to ptr)]
@code = global [3 x ptr] [ptr blockaddress(@flow, %2), ptr no_cfi @flow, ptr ptrauth (ptr @flow, i32 1, i64 2)]
@other = weak protected alias i8, ptr getelementptr (i8, ptr @0, i64 1)
@chosen = ifunc void (), ptr @resolve

declare !note !0 i32 @variadic(ptr, ...)

declare cc 42 void @typed(target("spirv.Image", void, 1, 2), <vscale x 2 x i8>)

declare noalias align 8 dereferenceable_or_null(4) ptr @allocate(i64 allocalign, i64 range(i64 1, -1)) #1

declare void @effects(ptr sret(%pair) captures(address_is_null, ret: address, read_provenance) initializes((0, 4), (8, 16)), float nofpclass(nan ninf)) #2

define internal ptr @resolve() unnamed_addr section "text" align 16 gc "shadow-stack" prefix i32 1 prologue i8 2 {
  ret ptr null
}

define fastcc zeroext i8 @values(i32 signext %a, <2 x float> %0, %pair %"1st") !dbg !1 {
entry:
    #dbg_value(i32 %a, !2, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !3)
    #dbg_value(!DIArgList(i32 %a, i32 1), !2, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !3)
    #dbg_label(!4, !3)
  %1 = add nuw nsw i32 %a, 1, !dbg !3, !note !0
  %2 = ashr exact i32 %1, %a
  %3 = or disjoint i32 %1, %2
  %4 = fmul fast <2 x float> %0, zeroinitializer
  %5 = fneg nnan afn <2 x float> %4
  %6 = icmp samesign ult i32 %3, 9
  %7 = fcmp nsz uno <2 x float> %4, %5
  %8 = select ninf <2 x i1> %7, <2 x float> %4, <2 x float> %5
  %9 = extractelement <2 x float> %8, i8 1
  %10 = insertelement <2 x float> %8, float %9, i64 0
  %11 = shufflevector <2 x float> %10, <2 x float> poison, <3 x i32> <i32 3, i32 poison, i32 0>
  %12 = insertvalue %pair %"1st", i32 %3, 0
  %13 = extractvalue %pair %12, 0
  %14 = freeze i32 %13
  %15 = zext nneg i32 %14 to i64
  %16 = trunc nuw i64 %15 to i8
  ret i8 %16
}

define void @memory(ptr %p, i32 %n) {
  %1 = alloca %pair, i32 %n, align 16, addrspace(1)
  %2 = alloca swifterror ptr
  %3 = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
  store i32 %3, ptr addrspace(1) %1
  store atomic i32 0, ptr %p seq_cst, align 4
  fence syncscope("agent") acq_rel
  %4 = cmpxchg weak volatile ptr %p, i32 0, i32 %n release monotonic, align 8
  %5 = atomicrmw volatile fmaximum ptr %p, float 1.000000e+00 monotonic
  %6 = getelementptr nusw %pair, ptr %p, <2 x i32> splat (i32 1), i32 1
  %7 = va_arg ptr %p, i32
  %8 = call i32 @llvm.read_register.i32(metadata !5)
  %9 = tail call nnan float @llvm.experimental.constrained.fptrunc.f32.f64(double 1.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.strict") #3
  ret void
}

define i32 @flow(i32 %0, ...) personality ptr @variadic {
  switch i32 %0, label %2 [
    i32 0, label %loop
    i32 -1, label %loop
  ]

2:
  indirectbr ptr blockaddress(@flow, %2), [label %2, label %asm]

loop:
  %i = phi i32 [ 0, %1 ], [ 0, %1 ], [ %next, %again ]
  %next = invoke i32 (ptr, ...) @variadic(ptr nonnull @0, i32 %i) #4 [ "deopt"(i32 1), "tag"() ]
          to label %again unwind label %pad

again:
  br i1 true, label %loop, label %asm

pad:
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr @0
          filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %caught

asm:
  callbr void asm sideeffect inteldialect "jmp $0", "!i"()
          to label %forward [label %never]

forward:
  %3 = musttail call i32 (i32, ...) @flow(i32 %0, ...)
  ret i32 %3

never:
  unreachable
}

define void @funclets() personality ptr @variadic {
  invoke void @funclets()
          to label %done unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %catch] unwind label %cleanup

catch:
  %1 = catchpad within %switch [ptr null, i32 64]
  catchret from %1 to label %done

cleanup:
  %2 = cleanuppad within none []
  cleanupret from %2 unwind to caller

done:
  ret void
}

declare i32 @llvm.read_register.i32(metadata)

declare float @llvm.experimental.constrained.fptrunc.f32.f64(double, metadata, metadata)

attributes #0 = { "key"="value" }
attributes #1 = { allockind("alloc,zeroed") allocsize(1) alignstack=8 uwtable(sync) vscale_range(1,16) "alone" }
attributes #2 = { nounwind memory(read, argmem: readwrite, errnomem: none) }
attributes #3 = { strictfp }
attributes #4 = { cold }

!llvm.dbg.cu = !{!6}
!llvm.module.flags = !{!7}
!\31st\20list = !{!8}

!0 = distinct !{!0, null, !"text", i8 1, ptr @0}
!1 = distinct !DISubprogram(name: "values", file: !9, line: 1, type: !10, flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !6)
!2 = !DILocalVariable(name: "a", arg: 1, scope: !1, type: !11)
!3 = !DILocation(line: 2, column: 3, scope: !1)
!4 = !DILabel(scope: !1, name: "top", file: !9, line: 2)
!5 = !{!"sp"}
!6 = distinct !DICompileUnit(language: DW_LANG_C11, file: !9, isOptimized: true, emissionKind: FullDebug)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !{!12, !13, !14}
!9 = !DIFile(filename: "a.c", directory: "/src")
!10 = !DISubroutineType(types: !15)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !GenericDINode(tag: DW_TAG_entry_point, operands: {!"x", null})
!13 = !DISubrange(count: -1, lowerBound: !2)
!14 = !DIEnumerator(name: "big", value: 18446744073709551616)
!15 = !{null}
