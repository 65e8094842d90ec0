//! What alignments, steps, names, attributes and metadata are read as.

use llvet_ir::{
    Access, Align, CaptureComponents, DenormalMode, FileId, Function, Inst, InstKind, MemoryEffects, Module,
};
use llvet_semantics::decoded::{
    AccessContract, Assumption, BulkForm, ByteCount, Contract, DeadBytes, Effect, FunctionContract, Gep, GepOffset,
    GepStep, Intrinsic, MemoryOperation, ParamContract, alloca_align, gep_offsets, guaranteed_variable_align,
    variable_align,
};
use llvet_semantics::{Bits, DenormalHandling, Denormals};

fn parse(text: &str) -> Module {
    llvet_ir::parse(text, FileId(0)).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn function<'m>(module: &'m Module, name: &str) -> &'m Function {
    module.function(module.find_global(name).unwrap()).unwrap()
}

/// The function `@f` with its instructions.
fn body(module: &Module) -> (&Function, Vec<Inst>) {
    let f = function(module, "f");
    (f, f.layout.insts().collect())
}

#[test]
fn a_missing_alignment_is_the_one_that_llvm_gives() {
    let module = parse(
        "@small = global { i32, i32 } zeroinitializer
        @large = global [17 x i8] zeroinitializer
        @weak = weak global [17 x i8] zeroinitializer
        @stated = global i64 0, align 2
        define void @f(ptr byval(i32) %natural, ptr byval(i32) align 1 %packed) {
          %p = alloca { i32, i32 }
          %a = load { i32, i32 }, ptr %p
          store i64 0, ptr %p, align 2
          %b = atomicrmw fadd ptr %p, <2 x float> zeroinitializer monotonic
          %c = cmpxchg ptr %p, i128 0, i128 1 monotonic monotonic
          ret void
        }",
    );
    let (f, insts) = body(&module);
    let InstKind::Alloca { allocated, align, .. } = f[insts[0]].kind else { unreachable!() };
    assert_eq!(alloca_align(&module, allocated, align).bytes(), 8);
    let operations = insts.iter().filter_map(|&inst| MemoryOperation::of(&module, f, inst));
    assert_eq!(operations.map(|operation| operation.align.bytes()).collect::<Vec<_>>(), [4, 2, 8, 16]);

    let variables = ["small", "large", "weak", "stated"].map(|name| module.find_global(name).unwrap());
    assert_eq!(variables.map(|it| variable_align(&module, it).bytes()), [8, 16, 16, 2]);
    assert_eq!(variables.map(|it| guaranteed_variable_align(&module, it).bytes()), [8, 16, 1, 2]);

    let copies = Contract::of_function(&module, f).params;
    assert_eq!([copies[0].byval_align(), copies[1].byval_align()], [Align::new(4), Align::new(1)]);
}

#[test]
fn each_index_is_a_step() {
    let module = parse(
        "define void @f(ptr %p, i64 %i) {
          %a = getelementptr { i8, [4 x <2 x i24>] }, ptr %p, i64 0, i32 1, i64 %i, i8 -1
          %b = getelementptr <vscale x 4 x i32>, ptr %p, i64 1
          %c = getelementptr i16, ptr %p, i64 9223372036854775807
          ret void
        }",
    );
    let (f, insts) = body(&module);
    let offsets = |inst: Inst| {
        let InstKind::Gep { source, indices, .. } = &f[inst].kind else { unreachable!() };
        gep_offsets(&module, *source, indices.iter().copied()).map(|offsets| offsets.to_vec())
    };
    let scaled = GepOffset::Scaled { index: llvet_ir::Value::Param(1), stride: 8 };
    assert_eq!(offsets(insts[0]), Some(vec![GepOffset::Fixed(8), scaled, GepOffset::Fixed(-3)]));
    assert_eq!([offsets(insts[1]), offsets(insts[2])], [None, None]);
    let steps = Gep::of(&module, f, insts[1].into()).unwrap().steps;
    assert!(matches!(steps[..], [GepStep::Element { stride: ByteCount { bytes: 16, scalable: true }, .. }]));
}

#[test]
fn a_name_is_found_whatever_its_suffixes() {
    for (name, effect) in [
        ("llvm.memcpy.p0.p0.i64", Effect::MemCopy(BulkForm::Plain)),
        ("llvm.memcpy.inline.p0.p0.i32", Effect::MemCopy(BulkForm::Inline)),
        ("llvm.memset.element.unordered.atomic.p0.i64", Effect::MemSet(BulkForm::ElementAtomic)),
        ("llvm.experimental.memset.pattern.p0.i32.i64", Effect::MemSetPattern),
        ("llvm.va_start.p0", Effect::VaStart),
        ("llvm.frameaddress.p0", Effect::FrameAddress),
        ("llvm.returnaddress", Effect::ReturnAddress),
        ("llvm.addressofreturnaddress.p0", Effect::AddressOfReturnAddress),
        ("llvm.eh.sjlj.setjmp", Effect::SetJmp),
        ("llvm.x86.sse2.pause", Effect::Spin),
    ] {
        assert_eq!(Intrinsic::named(name), Some(Intrinsic::Effect(effect)), "{name}");
    }
    assert_eq!(Intrinsic::named("llvm.trap.door"), None);
}

#[test]
fn a_call_keeps_its_own_promises_and_its_callees() {
    let module = parse(
        "declare range(i8 -2, 5) i8 @g(ptr readonly align 4 captures(address) byref(i32)) nounwind memory(read)
        define void @f(ptr %p) {
          %a = tail call i8 @g(ptr writeonly align 2 captures(provenance) dead_on_return(4) %p) nofree, !range !0
          %b = call i8 @g(ptr %p) [ \"unknown\"() ]
          %c = call i8 @g(ptr %p) memory(write) [ \"unknown\"() ]
          ret void
        }
        !0 = !{i8 -8, i8 0, i8 3, i8 9}",
    );
    let (f, insts) = body(&module);
    let declared = Contract::of_function(&module, function(&module, "g"));
    let [plain, bundled, limited] =
        [0, 1, 2].map(|n| declared.at_call(&module, &f[insts[n]], f[insts[n]].kind.as_call().unwrap()));

    let ParamContract { value, pointer, .. } = &plain.params[0];
    assert_eq!((value.align_bytes(), value.dereferenceable), (4, 4));
    assert_eq!((pointer.access(), pointer.captures.other), (Access::None, CaptureComponents::NONE));
    assert_eq!(pointer.dead_on_return, Some(DeadBytes::First(4)));
    assert!(plain.function.nounwind && plain.function.nofree && plain.function.tail);
    let is_allowed = |&n: &i8| plain.result.value.ranges.iter().all(|it| it.allows(&Bits::new(8, (n as u8).into())));
    assert_eq!((i8::MIN..=i8::MAX).filter(is_allowed).collect::<Vec<_>>(), [-2, -1, 3, 4]);

    let effects = [Access::Read, Access::ReadWrite, Access::Write].map(MemoryEffects::uniform);
    assert_eq!([plain, bundled, limited].map(|contract| contract.function.memory), effects);
}

#[test]
fn both_spellings_of_denormal_modes_are_read() {
    use DenormalMode::{Ieee, PositiveZero, PreserveSign};
    let handling = |output, input| DenormalHandling { output, input };
    let mixed = Denormals { general: handling(PreserveSign, PreserveSign), float: handling(PositiveZero, Ieee) };
    for (attributes, expected) in [
        (r#""denormal-fp-math"="ieee,ieee""#, Denormals::IEEE),
        (r#""denormal-fp-math"="preserve-sign""#, Denormals { float: mixed.general, ..mixed }),
        (r#""denormal-fp-math-f32"="positive-zero,ieee" "denormal-fp-math"="preserve-sign""#, mixed),
        ("denormal_fpenv(preservesign, float: positivezero|ieee)", mixed),
    ] {
        let module = parse(&format!("declare void @f() {attributes}"));
        let contract = FunctionContract::of(&module, function(&module, "f").attributes.function);
        assert_eq!(contract.denormals, expected, "{attributes}");
    }
}

#[test]
fn metadata_and_bundles_are_typed() {
    let module = parse(
        r#"define void @f(ptr %p) {
          %int = load i32, ptr %p, !tbaa !{!2, !2, i64 0, i64 1}, !invariant.load !{}
          store ptr %p, ptr %p, !tbaa !{!3, !3, i64 0}, !captures !{!"address"}
          %byte = load i8, ptr %p, !tbaa !{!1, !1, i64 0}
          call void @llvm.assume(i1 true) [ "cold"(), "nonnull"(ptr %p), "nofree"(ptr %p) ]
          ret void
        }
        !0 = !{!"root"} !1 = !{!"char", !0, i64 0} !2 = !{!"int", !1, i64 0} !3 = !{!"pointer", !1, i64 0}"#,
    );
    let (f, insts) = body(&module);
    let [load, store, byte] = [0, 1, 2].map(|n| AccessContract::of(&module, &f[insts[n]].attachments));
    assert!(load.invariant_load && !store.invariant_load);
    let address = CaptureComponents { address: true, address_is_null: true, ..CaptureComponents::NONE };
    assert_eq!(store.captures, Some(address));
    let [int, pointer, byte] = [load, store, byte].map(|contract| contract.tbaa.unwrap());
    assert!(int.is_constant && !pointer.is_constant);
    assert!(int.may_alias(&module, byte) && !int.may_alias(&module, pointer));

    let bundles = f[insts[3]].kind.as_call().unwrap().bundles.iter().map(|bundle| Assumption::of(&module, bundle));
    let nonnull = Assumption::NonNull { pointer: llvet_ir::Value::Param(0) };
    assert_eq!(bundles.collect::<Vec<_>>(), [Assumption::Nothing, nonnull, Assumption::Other]);
}
