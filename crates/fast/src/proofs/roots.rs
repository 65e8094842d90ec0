//! What each value of a function may be based on.

use llvet_ir::{CastOp, Constant, ConstantKind, Function, Inst, InstKind, Module, SecondaryMap};
use llvet_machine::engine::{Operand, Program};
use llvet_semantics::decoded::underlying_global;
use smallvec::SmallVec;

use super::calls::{CallFacts, CallKind, may_hold_pointer};

/// A bit for each of the first pointer parameters, and those below. The function's own stack objects and constants have no
/// bit, since no promise covers them.
pub(super) type Roots = u64;
const PARAMS_WITH_A_BIT: u32 = 61;
pub(super) const ANY_PARAM: Roots = (1 << PARAMS_WITH_A_BIT) - 1;
/// It has no provenance.
pub(super) const BARE: Roots = 1 << 61;
/// A variable, or whatever a callee reaches without its arguments.
pub(super) const GLOBAL: Roots = 1 << 62;
/// Anything but a parameter that has a bit, unless a copy of that was kept.
pub(super) const UNKNOWN: Roots = 1 << 63;

/// The bit of a parameter; `None` if it has none, and counts among the unknown.
pub(super) fn param_bit(module: &Module, function: &Function, index: u32) -> Option<Roots> {
    let is_pointer = module.types.address_space(function.params.get(index as usize)?.ty).is_some();
    (is_pointer && index < PARAMS_WITH_A_BIT).then(|| 1 << index)
}

fn roots_of_constant(module: &Module, constant: Constant) -> Roots {
    if let Some(global) = underlying_global(module, constant) {
        return match module[global].as_variable() {
            Some(variable) if variable.constant && variable.initializer.is_some() => 0,
            // A weak symbol that nothing defines is null.
            Some(variable) if variable.initializer.is_none() => GLOBAL | BARE,
            Some(_) => GLOBAL,
            None => BARE,
        };
    }
    match module[constant].kind {
        ConstantKind::Undef | ConstantKind::Poison => 0,
        ConstantKind::Null | ConstantKind::Zero | ConstantKind::Int(_) => BARE,
        _ => UNKNOWN,
    }
}

/// The roots of every value of one function.
pub(super) struct ValueRoots<'m> {
    module: &'m Module,
    function: &'m Function,
    of_results: SecondaryMap<Inst, Roots>,
}

impl<'m> ValueRoots<'m> {
    /// Passes roots on from each value to its users until nothing changes, so the order of the text does not matter.
    pub fn new(program: &Program<'m>, function: &'m Function) -> Self {
        let module = program.module;
        let mut all = Self { module, function, of_results: SecondaryMap::with_capacity(function.insts.len()) };
        let mut users = SecondaryMap::<Inst, SmallVec<[Inst; 2]>>::new();
        let mut changed = Vec::new();
        for inst in function.layout.insts().filter(|&inst| may_hold_pointer(module, function[inst].ty)) {
            let (mut roots, sources) = sources_of(program, function, inst);
            for source in sources {
                match source {
                    Operand::Inst(source) => users[source].push(inst),
                    _ => roots |= all.of(source),
                }
            }
            all.of_results[inst] = roots;
            changed.extend((roots != 0).then_some(inst));
        }
        while let Some(source) = changed.pop() {
            for &user in &users[source] {
                let roots = all.of_results[user] | all.of_results[source];
                if std::mem::replace(&mut all.of_results[user], roots) != roots {
                    changed.push(user);
                }
            }
        }
        all
    }

    pub fn of(&self, operand: Operand) -> Roots {
        match operand {
            Operand::Inst(inst) => self.of_results[inst],
            Operand::Param(index) => param_bit(self.module, self.function, index).unwrap_or(UNKNOWN),
            Operand::Constant(constant) => roots_of_constant(self.module, constant),
            Operand::Metadata(_) => 0,
        }
    }
}

/// The roots that an instruction adds of itself, and the operands whose roots it passes on.
fn sources_of<'m>(program: &Program<'m>, function: &'m Function, inst: Inst) -> (Roots, SmallVec<[Operand; 3]>) {
    let only = |operands: &[Operand]| SmallVec::from_slice(operands);
    if let Some(call) = CallFacts::of(program, function, inst) {
        let returnable = call.arguments().filter(|(_, usage)| usage.may_be_returned).map(|(arg, _)| arg);
        let makes_pointer = !call.site.call.args.iter().any(|&arg| is_pointer(program.module, function, arg));
        let own = match call.kind {
            CallKind::Computes if makes_pointer => BARE,
            CallKind::Computes => 0,
            _ => UNKNOWN,
        };
        return (own, returnable.collect());
    }
    match &function[inst].kind {
        InstKind::Alloca { .. } => (0, only(&[])),
        InstKind::Gep { base, .. } => (0, only(&[*base])),
        InstKind::Select { if_true, if_false, .. } => (0, only(&[*if_true, *if_false])),
        InstKind::Cast { op: CastOp::AddrSpaceCast, value } => (0, only(&[*value])),
        InstKind::ExtractElement { vector, .. } => (0, only(&[*vector])),
        InstKind::InsertElement { vector, element, .. } => (0, only(&[*vector, *element])),
        InstKind::ShuffleVector { lhs, rhs, .. } => (0, only(&[*lhs, *rhs])),
        kind @ (InstKind::Phi { .. } | InstKind::ExtractValue { .. } | InstKind::InsertValue { .. }) => {
            (0, kind.operands().into_iter().collect())
        }
        // Arithmetic drops provenance, and so do these conversions.
        InstKind::Binary { .. } | InstKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, .. } => (BARE, only(&[])),
        // The other conversions may keep it or not. Freezing poison gives any address.
        InstKind::Cast { value, .. } | InstKind::Freeze { value } => (BARE, only(&[*value])),
        InstKind::BitExtract { source, .. } => (BARE, only(&[*source])),
        InstKind::BitInsert { base, value, .. } => (BARE, only(&[*base, *value])),
        _ => (UNKNOWN, only(&[])),
    }
}

fn is_pointer(module: &Module, function: &Function, operand: Operand) -> bool {
    module.types.address_space(module.types.scalar(module.type_of(function, operand))).is_some()
}
