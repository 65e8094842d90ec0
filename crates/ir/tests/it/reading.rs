//! Reading and printing: the whole language, other releases' forms, and what is refused.

use llvet_ir::{
    Access, AttributeKind, Captures, ConstantKind, ErrorKind, FileId, Flags, InstKind, Location, MemoryLocation,
    ParseOptions, parse, parse_with, print, verify,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::text::{cases, read, refusal, reprint, through_llvm};

const LANGUAGE: &str = include_str!("../read/language.ll");
const UPGRADES: &str = include_str!("../read/upgrades.txt");

#[test]
fn every_form_prints_as_it_was_read() {
    assert_eq!(reprint(LANGUAGE), LANGUAGE);
}

#[test]
fn forms_that_only_newer_releases_can_spell_are_kept() {
    let text = r#"target datalayout = "e-po1:64:64"

@g = global b8 42

define ptr @f(ptr dead_on_return(8) %p) #0 align 4 prefalign(16) {
  %v = load b64, ptr %p
  %q = bitcast b64 %v to ptr
  %o = atomicrmw elementwise add ptr %p, <2 x i32> zeroinitializer monotonic
  %m = atomicrmw fmaximumnum ptr %p, float 1.000000e+00 monotonic
  %a = load atomic elementwise <2 x i32>, ptr %p acquire, align 4
  store atomic elementwise <2 x i32> %a, ptr %p release, align 4
  %b = bitextract i8, b64 %v, i32 8
  %c = bitinsert b64 %v, i8 %b, i32 0
  %d = addrspacecast nonnull ptr %p to ptr addrspace(1)
  ret ptr %q
}

declare nofreeobj ptr @make() #1

attributes #0 = { noipa }
attributes #1 = { sanitize_concurrency }
"#;
    assert_eq!(reprint(text), text);
    assert!(read(text).data_layout().null_is_all_ones(1));
    assert_eq!(verify::verify(&read(text)).len(), 0);
}

#[test]
fn other_releases_are_read_as_llvm_22() {
    for (name, case) in cases(UPGRADES) {
        let (old, new) = case.split_once("-->").unwrap();
        let sorted = |text| {
            let mut paragraphs: Vec<String> = reprint(text).split("\n\n").map(|it| it.trim().to_owned()).collect();
            paragraphs.sort_by_key(|paragraph| paragraph.starts_with("declare").then(|| paragraph.clone()));
            paragraphs
        };
        assert_eq!(sorted(old), sorted(new), "{name}");
    }
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_accepts_what_is_printed() {
    let printed_by_llvm = through_llvm(LANGUAGE);
    let without_comments = |text: String| {
        text.lines().map(|line| line.split(" ; ").next().unwrap().trim_end().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(without_comments(through_llvm(&reprint(&printed_by_llvm))), without_comments(printed_by_llvm));
    for (_, case) in cases(UPGRADES) {
        through_llvm(&reprint(case.split_once("-->").unwrap().0));
    }
}

#[test]
fn faults_are_named_at_their_line() {
    for (message, case) in cases(include_str!("../read/refusals.txt")) {
        let wrapped = format!("define i32 @f(i32 %n, ptr %p) {{\n{case}\n  ret i32 0\n}}");
        let text = if case.starts_with(' ') { &wrapped } else { case };
        let error = refusal(text);
        assert!(error.message.contains(message), "{error}, for:\n{text}");
        assert!(
            text.lines().nth(error.location.line as usize - 1).unwrap().ends_with("; here"),
            "{error}, for:\n{text}"
        );
    }
}

#[test]
fn no_prefix_of_a_module_panics() {
    let refused = (0..LANGUAGE.len()).step_by(7).filter(|&end| parse(&LANGUAGE[..end], FileId(0)).is_err());
    assert!(refused.count() > LANGUAGE.len() / 8);
}

#[test]
fn entities_know_where_they_were_read() {
    let text = "@s = global [2 x i8] c\"a\n\"\n\ndefine void @f() {\ntop:\n   ret void, !x !0\n}\n!0 = !{}";
    let module = parse(text, FileId(3)).unwrap();
    let at = |line, column| Location { file: FileId(3), line, column };
    let (global, function) = module.functions().next().unwrap();
    let ret = &function[function.layout.insts().next().unwrap()];
    assert_eq!(module[global].location, at(4, 1));
    assert_eq!(function[function.layout.entry().unwrap()].location, at(5, 1));
    assert_eq!(ret.location, at(6, 4));
    assert_eq!(module.attachment(&ret.attachments, "x").unwrap().location, at(8, 1));
}

#[test]
fn payloads_are_parsed() {
    let module = read(LANGUAGE);
    let function = |name| module.function(module.find_global(name).unwrap()).unwrap();
    let effects = &function("effects").attributes;
    assert!(module[effects.function].has(AttributeKind::NoUnwind));
    let access = [MemoryLocation::Argument, MemoryLocation::Errno, MemoryLocation::Other];
    assert_eq!(
        access.map(|it| module[effects.function].memory().get(it)),
        [Access::ReadWrite, Access::None, Access::Read]
    );
    let Captures { other, ret } = module[effects.param(0)].captures();
    assert!(other.address_is_null && !other.address && ret.address && ret.read_provenance && !ret.provenance);
    assert_eq!(module[effects.param(0)].initializes(), [(0, 4), (8, 16)]);
    assert_eq!(module[effects.param(1)].no_fp_class(), 0b111);
    let values = function("values");
    let add = &values[values.layout.insts().next().unwrap()];
    assert_eq!(add.flags, Flags::NUW | Flags::NSW);
    let source = module.attachment(&add.attachments, "dbg").unwrap();
    assert_eq!((source.number("line"), source.number("column")), (Some(2), Some(3)));
    assert_eq!(source.subprogram().unwrap().child("file").unwrap().text("filename").unwrap(), "a.c");
    let words = module[module.find_global("words").unwrap()].as_variable().unwrap().initializer.unwrap();
    assert_eq!(module[words].kind, ConstantKind::Data([1, 0, 0xfe, 0xff, 3, 0].into()));
}

#[test]
fn a_bare_intrinsic_is_declared_once_for_each_type() {
    let module = read(
        "define void @f() { call i8 @llvm.ctpop(i8 1) call i16 @llvm.ctpop(i16 1) call i8 @llvm.ctpop(i8 2) ret void }",
    );
    let (_, function) = module.functions().next().unwrap();
    let calls = function.layout.insts().filter_map(|inst| function[inst].kind.as_call());
    let callees: Vec<_> = calls.map(|call| module.direct_callee(call).unwrap()).collect();
    assert!(callees[0] == callees[2] && callees[0] != callees[1]);
    assert_eq!(verify::verify(&module).len(), 0);
}

#[test]
fn leniencies_drop_or_declare_what_is_missing_and_say_so() {
    let text = "define void @f() #1 comdat {
          #dbg_value(i8 0, !1, !DIExpression(), !2)
          %x = call fastcc i8 @g(ptr @data), !kept !0, !lost !1
          call void @llvm.experimental.noalias.scope.decl(metadata !2)
          ret void
        }
        !0 = !{}
        !1 = !{!2}";
    let all = ParseOptions {
        ignore_undefined_metadata: true,
        declare_undefined_globals: true,
        declare_undefined_comdats: true,
    };
    let parsed = parse_with(text, FileId(0), &all).unwrap();
    let expected = "$f = comdat any
        @data = external global i8
        define void @f() comdat { %x = call fastcc i8 @g(ptr @data), !kept !{} ret void }
        declare fastcc i8 @g(ptr)
        declare void @llvm.experimental.noalias.scope.decl(metadata)";
    assert_eq!(print(&parsed.module), reprint(expected));
    use ErrorKind::{UndefinedAttributes, UndefinedGlobal, UndefinedMetadata};
    let kinds: Vec<_> = parsed.notes.iter().map(|note| note.kind).collect();
    assert_eq!(kinds, [UndefinedAttributes, UndefinedGlobal, UndefinedGlobal, UndefinedGlobal, UndefinedMetadata]);
}

#[test]
fn block_addresses_resolve_before_within_and_after_a_function() {
    let module = read(
        "@before = global ptr blockaddress(@f, %b)
         define ptr @f() { a: br label %b b: ret ptr blockaddress(@f, %b) }
         @after = global ptr blockaddress(@f, %b)",
    );
    let (_, function) = module.functions().next().unwrap();
    let last = function.layout.blocks().last().unwrap();
    let InstKind::Ret { value: Some(within) } = function[function.terminator(last).unwrap()].kind else { panic!() };
    for (_, data) in module.globals.iter().filter(|(_, data)| data.as_variable().is_some()) {
        assert_eq!(data.as_variable().unwrap().initializer, within.as_constant());
    }
    assert!(
        matches!(module[within.as_constant().unwrap()].kind, ConstantKind::BlockAddress { block, .. } if block == last)
    );
}

fn initializer(text: &str) -> ConstantKind {
    let module = read(text);
    module[module.globals.iter().next().unwrap().1.as_variable().unwrap().initializer.unwrap()].kind.clone()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn floats_keep_every_bit(bits: u128, exponent_all_ones: bool) {
        let formats = [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64), ("x86_fp80", 80), ("fp128", 128), ("ppc_fp128", 128)];
        for (ty, width) in formats {
            let bits = (bits | if exponent_all_ones { 0x7ff << 116 } else { 0 }) >> (128 - width);
            let text = format!("@g = global {ty} f0x{bits:0digits$X}", digits = width / 4);
            prop_assert_eq!(initializer(&reprint(&text)), ConstantKind::Float(bits));
        }
    }

    #[test]
    fn integers_wrap_to_their_width(value: i128, width in 1..=128u32) {
        let wrapped = ConstantKind::Int(value as u128 & u128::MAX >> (128 - width));
        prop_assert_eq!(initializer(&reprint(&format!("@g = global i{width} {value}"))), wrapped);
    }

    #[test]
    fn wide_integers_survive_printing(digits in "-?[0-9]{1,9}", repeats in 1..1000usize, width in 129..30_000u32) {
        let text = format!("@g = global i{width} {digits}{}", "3141592653".repeat(repeats));
        prop_assert_eq!(initializer(&reprint(&text)), initializer(&text));
    }

    #[test]
    fn names_and_strings_keep_every_byte(bytes in proptest::collection::vec(1..=255u8, 1..6)) {
        let escaped: String = bytes.iter().map(|byte| format!("\\{byte:02X}")).collect();
        let module = read(&reprint(&format!("@\"{escaped}\" = global i8 0, section \"{escaped}\", !{escaped} !{{}}")));
        let symbol = module.symbols.find(&bytes).unwrap();
        let data = &module[module.globals.find(symbol).unwrap()];
        prop_assert!(data.section == Some(symbol) && data.attachments.get(symbol).is_some());
    }
}
