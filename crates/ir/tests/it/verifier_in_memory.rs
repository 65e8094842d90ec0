//! Modules that were edited in memory, which can be wrong in ways that no text can.

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::findings::Rule;
use llvet_ir::verify::{verify, verify_analyses, verify_function};
use llvet_ir::{
    Block, ConstantKind, EntityRef, FileId, Flags, Function, Inst, InstData, InstKind, Location, Module, Name, Type,
    Value, parse, print,
};
use proptest::prelude::{ProptestConfig, any, prop_assert, proptest};
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::verifier_cases::{cases, module_text};

const SAMPLE: &str = "@g = global i32 0
define i32 @f(i1 %c) {
entry:
  %a = load i32, ptr @g
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %b = add i32 %a, 1
  ret i32 %b
}";

fn function_of<'m>(module: &'m mut Module, name: &str) -> &'m mut Function {
    let global = module.find_global(name).unwrap();
    module[global].as_function_mut().unwrap()
}

/// The rules that the sample breaks after `edit`, which gets its instructions in order.
fn broken_by(edit: impl FnOnce(&mut Module, &[Inst])) -> Vec<Rule> {
    let mut module = parse(SAMPLE, FileId(0)).unwrap();
    let insts: Vec<Inst> = function_of(&mut module, "f").layout.insts().collect();
    edit(&mut module, &insts);
    verify(&module).iter().map(|finding| finding.rule).collect()
}

#[test]
fn blocks_and_references_are_checked() {
    assert_eq!(broken_by(|_, _| ()), []);
    assert_eq!(broken_by(|module, insts| function_of(module, "f").remove_inst(insts[0])), [Rule::DanglingReference]);
    assert_eq!(broken_by(|module, insts| function_of(module, "f").remove_inst(insts[4])), [Rule::BlockTerminator]);
    let early_end = InstData::new(InstKind::Unreachable, Type::VOID);
    assert_eq!(
        broken_by(|module, insts| _ = function_of(module, "f").insert_after(insts[0], early_end)),
        [Rule::BlockTerminator]
    );
    let remove_arm = |module: &mut Module, insts: &[Inst]| {
        let layout = &mut function_of(module, "f").layout;
        layout.remove_block(layout.inst_block(insts[2]).unwrap());
    };
    assert_eq!(broken_by(remove_arm), [Rule::DanglingReference]);
    assert_eq!(
        broken_by(|module, _| module.globals.retain(|_, data| data.as_variable().is_none())),
        [Rule::DanglingReference]
    );
    for foreign in [Value::Inst(Inst::new(99)), Value::Param(1)] {
        assert_eq!(
            broken_by(|module, insts| function_of(module, "f").replace_uses(insts[0].into(), foreign)),
            [Rule::DanglingReference]
        );
    }
}

#[test]
fn types_flags_and_constants_are_checked() {
    assert_eq!(broken_by(|module, insts| function_of(module, "f")[insts[0]].ty = Type::I64), [Rule::OperandType]);
    assert_eq!(
        broken_by(|module, insts| function_of(module, "f")[insts[3]].flags = Flags::EXACT),
        [Rule::InstructionFlag]
    );
    assert_eq!(broken_by(|module, _| function_of(module, "f").result = Type::I8), [Rule::InvalidType]);
    assert_eq!(broken_by(|module, _| _ = module.types.array(Type::VOID, 1)), [Rule::InvalidType]);
    let recursive_struct = |module: &mut Module, _: &[Inst]| {
        let ty = module.types.declare_struct(Name::Number(0));
        module.types.define_struct(ty, Some((&[ty], false)), Location::default());
    };
    assert_eq!(broken_by(recursive_struct), [Rule::InvalidType]);
    let overwide = |module: &mut Module, insts: &[Inst]| {
        let constant = module.constants.intern(Type::I32, ConstantKind::Int(1 << 32));
        function_of(module, "f").replace_uses(insts[0].into(), constant.into());
    };
    assert_eq!(broken_by(overwide), [Rule::Constant]);
}

#[test]
fn a_fault_with_no_line_names_its_function() {
    let mut module = parse(SAMPLE, FileId(0)).unwrap();
    function_of(&mut module, "f").append_block(Name::None);
    let found = verify_function(&module, module.find_global("f").unwrap());
    assert_eq!(found.iter().map(|finding| &finding.message).collect::<Vec<_>>(), ["in `@f`: block3 has no terminator"]);
}

#[test]
fn stored_analyses_are_compared_with_fresh_ones() {
    let mut module = parse(SAMPLE, FileId(0)).unwrap();
    let function = function_of(&mut module, "f");
    let cfg = Cfg::new(function);
    let dominators = DominatorTree::new(&cfg);
    assert_eq!(verify_analyses(function, &cfg, &dominators), []);

    let blocks: Vec<Block> = function.layout.blocks().collect();
    let branch = function.terminator(blocks[0]).unwrap();
    function[branch].kind = InstKind::Br { target: blocks[1] };
    let stale_lines =
        |cfg| verify_analyses(function, cfg, &dominators).iter().map(|it| it.location.line).collect::<Vec<_>>();
    assert_eq!(stale_lines(&cfg), [3, 8]);
    assert_eq!(stale_lines(&Cfg::new(function)), [8]);
}

/// Replaces one operand, target or result type in `@test` by another from the same module.
fn mutate(module: &mut Module, (inst, part, choice): (Index, Index, Index)) {
    let types: Vec<Type> = module.types.iter().map(|(ty, _)| ty).collect();
    let mut values: Vec<Value> = module.constants.iter().map(|(constant, _)| constant.into()).collect();
    let function = function_of(module, "test");
    let (insts, blocks): (Vec<Inst>, Vec<Block>) =
        (function.layout.insts().collect(), function.layout.blocks().collect());
    values.extend(insts.iter().map(|&inst| Value::Inst(inst)).chain((0..6).map(Value::Param)));
    let data = &mut function[*inst.get(&insts)];
    let chosen = part.index(data.kind.operands().len() + data.kind.successors().len() + 1);
    let mut positions = 0..;
    data.kind.for_each_operand_mut(|value| {
        *value = if positions.next() == Some(chosen) { *choice.get(&values) } else { *value }
    });
    data.kind.for_each_successor_mut(|block| {
        *block = if positions.next() == Some(chosen) { *choice.get(&blocks) } else { *block }
    });
    if positions.next() == Some(chosen) {
        data.ty = *choice.get(&types);
    }
}

static BODIES: std::sync::LazyLock<Vec<Module>> = std::sync::LazyLock::new(|| {
    let bodies = cases().into_iter().filter(|case| case.line.contains("|>"));
    bodies.filter_map(|case| parse(&module_text(&case.line), FileId(0)).ok()).collect()
});

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    /// The parser checks types in its own way, so what passes the verifier must also pass it.
    #[test]
    fn an_edited_module_is_refused_or_reads_back(start: Index, edits in proptest::collection::vec(any::<(Index, Index, Index)>(), 1..3)) {
        let mut module = start.get(&BODIES).clone();
        edits.into_iter().for_each(|edit| mutate(&mut module, edit));
        if !verify(&module).iter().any(|finding| finding.is_error()) {
            let text = print(&module);
            let reread = parse(&text, FileId(0));
            prop_assert!(reread.is_ok(), "{:?} in\n{text}", reread.err());
        }
    }
}
