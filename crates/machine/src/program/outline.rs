//! A function's instructions in order, and what its text says of its stack objects.

use llvet_ir::{Block, EntitySet, Function, Global, Inst, InstKind, IntPredicate, Module, SecondaryMap};
use llvet_semantics::decoded::{Effect, underlying_global, underlying_object};

use super::annotations::Annotations;
use super::variables::Variables;
use super::{CallSite, Operand, Program, ScopeSurvey};

/// An access or a value of this many bytes may take much time and memory, so the monitor gets its turn first.
pub const LONG_OPERATION: u64 = 1 << 14;

/// What any engine needs to know of a function.
#[derive(Debug)]
pub struct Outline {
    /// The instructions in the order of the text. An index into this is a *position*. Blocks come in any order, so a
    /// definition may have a later position than its uses.
    pub order: Vec<Inst>,
    /// The position of each instruction.
    pub position: SecondaryMap<Inst, u32>,
    /// The block of each position.
    pub block_of: Vec<Block>,
    /// The position at which each block starts.
    pub block_start: SecondaryMap<Block, u32>,
    /// The unaddressed allocas.
    pub variables: Variables,
    /// The allocas that have a `llvm.lifetime.start`, and so are dead until it runs.
    pub dormant: EntitySet<Inst>,
    /// The globals whose address is compared for equality.
    pub compared_globals: Vec<Global>,
    /// Whether `longjmp` may come back into it, which no reasoning about its control flow foresees.
    pub may_be_reentered: bool,
    /// Whether it makes a guaranteed tail call.
    pub may_give_way: bool,
    /// Whether it has a value so wide that making it is a long operation.
    pub(crate) has_long_values: bool,
    /// What metadata promises.
    pub annotations: Annotations,
}

impl Outline {
    /// The outline has no alias scopes until the survey is added to its annotations.
    pub(super) fn new(program: &Program<'_>, function: &Function) -> (Self, ScopeSurvey) {
        let (mut order, mut block_of) = (Vec::new(), Vec::new());
        let (mut position, mut block_start) = (SecondaryMap::new(), SecondaryMap::new());
        for block in function.layout.blocks() {
            block_start[block] = order.len() as u32;
            for inst in function.layout.block_insts(block) {
                position[inst] = order.len() as u32;
                order.push(inst);
                block_of.push(block);
            }
        }
        let (annotations, survey) = Annotations::new(program, function, &order);
        let mut outline = Self {
            variables: Variables::default(),
            dormant: dormant_allocas(program, function, &order),
            compared_globals: compared_globals(program.module, function, &order),
            may_be_reentered: order.iter().any(|&inst| returns_twice(program, &function[inst].kind)),
            may_give_way: order.iter().any(|&inst| {
                function[inst].kind.as_call().is_some_and(|call| CallSite { function, inst, call }.replaces_caller())
            }),
            has_long_values: order.iter().any(|&inst| has_long_value(program.module, function, inst)),
            order,
            position,
            block_of,
            block_start,
            annotations,
        };
        outline.variables = Variables::new(program, function, &outline);
        (outline, survey)
    }
}

fn has_long_value(module: &Module, function: &Function, inst: Inst) -> bool {
    // Each bit of a vector may be a lane, which takes far more than a byte here.
    let is_long = |ty| module.layout_of(ty).is_some_and(|layout| layout.size >= LONG_OPERATION / 8);
    let mut has_one = is_long(function[inst].ty);
    function[inst].kind.for_each_operand(|operand| {
        has_one |= operand.as_constant().is_some_and(|constant| is_long(module[constant].ty));
    });
    has_one
}

fn returns_twice(program: &Program<'_>, kind: &InstKind) -> bool {
    let Some(call) = kind.as_call() else { return false };
    let module = program.module;
    // Some front ends declare the library's `setjmp` without the attribute.
    let says_so = |global: Global| {
        program.header_contract(global.into()).returns_twice
            || module[global].is_declaration() && module.global_name(global).ends_with("setjmp")
    };
    program.function_contract(call.attributes.function).returns_twice
        || program.effect_of(kind) == Some(Effect::SetJmp)
        || module.direct_callee(call).is_some_and(says_so)
}

fn dormant_allocas(program: &Program<'_>, function: &Function, order: &[Inst]) -> EntitySet<Inst> {
    let mut dormant = EntitySet::new();
    for kind in order.iter().map(|&inst| &function[inst].kind) {
        if program.effect_of(kind) == Some(Effect::LifetimeStart)
            && let Some(&pointer) = kind.as_call().and_then(|call| call.args.last())
            && let Operand::Inst(alloca) = underlying_object(function, pointer)
        {
            dormant.insert(alloca);
        }
    }
    dormant
}

fn compared_globals(module: &Module, function: &Function, order: &[Inst]) -> Vec<Global> {
    let compared = order.iter().filter_map(|&inst| match function[inst].kind {
        InstKind::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, lhs, rhs } => Some([lhs, rhs]),
        _ => None,
    });
    compared.flatten().filter_map(|operand| underlying_global(module, operand.as_constant()?)).collect()
}
