//! What a function's own text may do with its pointer parameters and with memory.
//!
//! A promise that this bears out needs no tracking. The analysis trusts the attributes of the function's callees, each
//! of which is proved or tracked at its own call.

use llvet_ir::{
    Access, AttributeKind, AttributeSet, Call, CastOp, Function, Inst, InstKind, MemoryEffects, MemoryLocation,
    SecondaryMap,
};
use llvet_semantics::Rule;
use rustc_hash::FxHashMap;

use super::{GepStep, Operand, Surroundings, gep_steps, underlying_global};
use crate::execute::{Builtin, Callee};
use crate::memory::Permission;
use crate::promise::{PointerTerms, RegionTerms};

/// What a value may be based on: a bit for each of the first parameters, and these. Stack objects and constants
/// have no bit, since no promise covers them.
type Roots = u64;
const PARAMS: u32 = 62;
const ANY_PARAM: Roots = (1 << PARAMS) - 1;
const GLOBAL: Roots = 1 << 62;
const UNKNOWN: Roots = 1 << 63;

/// Loops nested deeper than this may not settle, and then nothing is proved.
const MOST_ROUNDS: usize = 12;

#[derive(Debug)]
pub(crate) struct Usage {
    read: Roots,
    written: Roots,
    /// What may be copied to where it outlives the call: for reading at least, and for writing too.
    kept_for_reading: Roots,
    kept_for_writing: Roots,
    returned: Roots,
    /// The parameters whose own `initializes` the entry block fulfils.
    initialized: Roots,
    touches_inaccessible: bool,
    frees: bool,
    /// What the header promises.
    declared: MemoryEffects,
    nounwind: bool,
    pointer_params: usize,
    /// The parameter that every `ret` returns.
    pub always_returns: Option<u32>,
}

struct Flow<'a> {
    around: Surroundings<'a>,
    function: &'a Function,
    roots: SecondaryMap<Inst, Roots>,
}

impl Flow<'_> {
    fn of(&self, operand: Operand) -> Roots {
        let module = self.around.module;
        match operand {
            Operand::Inst(inst) => self.roots[inst],
            Operand::Param(index) if index < PARAMS => 1 << index,
            Operand::Param(_) => UNKNOWN,
            Operand::Constant(constant) => {
                match underlying_global(module, constant).map(|global| module[global].as_variable()) {
                    Some(Some(variable)) if !variable.constant => GLOBAL,
                    Some(_) => 0,
                    None if matches!(module[constant].kind, llvet_ir::ConstantKind::Cast { .. }) => UNKNOWN,
                    None => 0,
                }
            }
            Operand::Metadata(_) => 0,
        }
    }

    /// What a call promises of an argument, and of memory.
    fn promises(&self, call: &Call, index: usize) -> PointerTerms {
        let callee = self.around.module.direct_callee(call).and_then(|callee| self.around.module.function(callee));
        let [ours, theirs] =
            [call.attributes.param(index), callee.map_or(AttributeSet::EMPTY, |it| it.attributes.param(index))];
        if self.around.terms(ours).byval.is_some() {
            return PointerTerms {
                readonly: true,
                kept: Permission::Nothing,
                returned: Permission::Nothing,
                ..Default::default()
            };
        }
        let mut terms = self.around.terms(ours).pointer.and(self.around.terms(theirs).pointer);
        let effects = self.effects(call).effects;
        if !MemoryLocation::ALL.iter().any(|&location| effects.get(location).writes()) {
            terms.kept = Permission::Nothing;
        }
        terms
    }

    fn effects(&self, call: &Call) -> RegionTerms {
        let module = self.around.module;
        let nothing = MemoryEffects::uniform(Access::None);
        match self.around.callee(call) {
            Some(Callee::Pure(_)) => return RegionTerms { effects: nothing, nofree: true },
            Some(Callee::Builtin(builtin)) if builtin.only_informs() => {
                return RegionTerms { effects: nothing, nofree: true };
            }
            _ => {}
        }
        let callee = module.direct_callee(call).and_then(|callee| module.function(callee));
        let [ours, theirs] =
            [call.attributes.function, callee.map_or(AttributeSet::EMPTY, |it| it.attributes.function)]
                .map(|set| &module[set]);
        let effects = ours.memory().intersect(theirs.memory());
        let nofree = ours.has(AttributeKind::NoFree)
            || theirs.has(AttributeKind::NoFree)
            || matches!(self.around.callee(call), Some(Callee::Builtin(_)))
            || !MemoryLocation::ALL.iter().any(|&location| effects.get(location).writes());
        RegionTerms { effects, nofree }
    }

    fn result_of(&self, inst: Inst) -> Roots {
        match &self.function[inst].kind {
            InstKind::Gep { base, .. } => self.of(*base),
            InstKind::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, value } | InstKind::Freeze { value } => {
                self.of(*value)
            }
            InstKind::Select { if_true, if_false, .. } => self.of(*if_true) | self.of(*if_false),
            InstKind::Alloca { .. } | InstKind::ICmp { .. } | InstKind::Binary { .. } => 0,
            kind @ (InstKind::Phi { .. }
            | InstKind::ExtractValue { .. }
            | InstKind::InsertValue { .. }
            | InstKind::ExtractElement { .. }
            | InstKind::InsertElement { .. }
            | InstKind::ShuffleVector { .. }) => {
                let mut roots = 0;
                kind.for_each_operand(|operand| roots |= self.of(operand));
                roots
            }
            kind => kind.as_call().map_or(UNKNOWN, |call| {
                let returnable =
                    |&(index, _): &(usize, &Operand)| self.promises(call, index).returned != Permission::Nothing;
                let args = call.args.iter().enumerate().filter(|&(_, &arg)| self.of(arg) != 0).filter(returnable);
                let is_intrinsic = matches!(
                    self.around.callee(call),
                    Some(Callee::Pure(_) | Callee::Builtin(Builtin::ThreadLocalAddress))
                );
                args.fold(if is_intrinsic { 0 } else { UNKNOWN }, |roots, (_, &arg)| roots | self.of(arg))
            }),
        }
    }
}

impl Usage {
    pub fn new(around: Surroundings<'_>, function: &Function, order: &[Inst]) -> Self {
        let (module, header) = (around.module, &around.module[function.attributes.function]);
        let is_pointer = |ty| module.types.address_space(module.types.scalar(ty)).is_some();
        let mut returns = order.iter().filter_map(|&inst| match function[inst].kind {
            InstKind::Ret { value } => Some(value),
            _ => None,
        });
        let always_returns = match returns.next() {
            Some(Some(first @ Operand::Param(index))) if returns.all(|other| other == Some(first)) => Some(index),
            _ => None,
        };
        let mut usage = Self {
            read: 0,
            written: 0,
            kept_for_reading: 0,
            kept_for_writing: 0,
            returned: 0,
            initialized: 0,
            touches_inaccessible: false,
            frees: false,
            declared: if around.checks.has(Rule::MemoryEffects) { header.memory() } else { MemoryEffects::ANY },
            nounwind: header.has(AttributeKind::NoUnwind),
            pointer_params: function.params.iter().filter(|param| is_pointer(param.ty)).count(),
            always_returns,
        };
        let mut flow = Flow { around, function, roots: SecondaryMap::with_capacity(function.insts.len()) };
        let carriers: Vec<_> = order
            .iter()
            .copied()
            .filter(|&inst| is_pointer(function[inst].ty) || module.types.is_aggregate(function[inst].ty))
            .collect();
        let settled = (0..MOST_ROUNDS).any(|_| {
            let update = |changed, &inst: &Inst| {
                let roots = flow.result_of(inst);
                std::mem::replace(&mut flow.roots[inst], roots) != roots || changed
            };
            !carriers.iter().fold(false, update)
        });
        if !settled {
            carriers.iter().for_each(|&inst| flow.roots[inst] = Roots::MAX);
        }
        order.iter().for_each(|&inst| usage.note(&flow, &function[inst].kind));
        for index in (0..function.params.len() as u32).take(PARAMS as usize) {
            usage.initialized |= Roots::from(initializes_at_entry(&flow, order, index)) << index;
        }
        usage
    }

    fn keep(&mut self, roots: Roots, permission: Permission) {
        self.kept_for_reading |= if permission >= Permission::Read { roots } else { 0 };
        self.kept_for_writing |= if permission == Permission::Full { roots } else { 0 };
    }

    fn touch(&mut self, roots: Roots, reads: bool, writes: bool) {
        self.read |= if reads { roots } else { 0 };
        self.written |= if writes { roots } else { 0 };
    }

    fn note(&mut self, flow: &Flow<'_>, kind: &InstKind) {
        match *kind {
            InstKind::Load { pointer, .. } => self.touch(flow.of(pointer), true, false),
            InstKind::Store { pointer, value, .. } => {
                self.touch(flow.of(pointer), false, true);
                self.keep(flow.of(value), Permission::Full);
            }
            InstKind::AtomicRmw { pointer, value, .. } | InstKind::CmpXchg { pointer, replacement: value, .. } => {
                self.touch(flow.of(pointer), true, true);
                self.keep(flow.of(value), Permission::Full);
            }
            InstKind::VaArg { list } => self.touch(flow.of(list) | UNKNOWN, true, true),
            InstKind::Ret { value: Some(value) } => self.returned |= flow.of(value),
            InstKind::Resume { value } => self.keep(flow.of(value), Permission::Full),
            _ => {
                let Some(call) = kind.as_call() else { return };
                let RegionTerms { effects, nofree } = flow.effects(call);
                let [argument, other, inaccessible] =
                    [MemoryLocation::Argument, MemoryLocation::Other, MemoryLocation::Inaccessible]
                        .map(|it| effects.get(it));
                self.frees |= !nofree;
                self.touches_inaccessible |= inaccessible.writes();
                self.touch(GLOBAL, other.reads(), other.writes());
                let is_pointer = |arg| {
                    let types = &flow.around.module.types;
                    let ty = flow.around.module.type_of(flow.function, arg);
                    types.address_space(types.scalar(ty)).is_some() || types.is_aggregate(ty)
                };
                for (index, &arg) in
                    call.args.iter().enumerate().filter(|&(_, &arg)| flow.of(arg) != 0 && is_pointer(arg))
                {
                    let terms = flow.promises(call, index);
                    let reads = argument.reads() && !terms.readnone && !terms.writeonly;
                    self.touch(flow.of(arg), reads, argument.writes() && !terms.forbids_writing());
                    self.keep(flow.of(arg), terms.kept);
                }
            }
        }
    }

    /// The promises about a parameter that are left to check at run time.
    pub fn unproved(&self, function: &Function, index: usize, mut terms: PointerTerms) -> PointerTerms {
        if index >= PARAMS as usize {
            return terms;
        }
        let has = |roots: Roots| roots >> index & 1 != 0;
        let (reads, writes) = (has(self.read | self.kept_for_reading), has(self.written | self.kept_for_writing));
        let kept = match (has(self.kept_for_writing), has(self.kept_for_reading)) {
            (true, _) => Permission::Full,
            (false, true) => Permission::Read,
            (false, false) => Permission::Nothing,
        };
        let [argument, other] = [MemoryLocation::Argument, MemoryLocation::Other].map(|it| self.declared.get(it));
        let modifies = (argument.writes() || other.writes()) && self.written != 0;
        let is_only_route =
            other == Access::None && self.pointer_params == 1 || (self.read | self.written) & !(1 << index) == 0;
        terms.noalias &= (reads || writes) && modifies && !is_only_route;
        terms.readonly &= writes;
        terms.readnone &= reads || writes;
        terms.writeonly &= reads;
        terms.nofree &= writes && self.frees;
        terms.dead_on_return &= writes;
        terms.dead_on_unwind &= writes && !self.nounwind;
        if has(self.initialized) && terms.initializes == function.attributes.param(index) {
            terms.initializes = AttributeSet::EMPTY;
        }
        if !has(self.returned | self.kept_for_reading) {
            terms.returned = terms.kept;
        }
        if kept <= terms.kept && (terms.returned == Permission::Full || !has(self.returned)) {
            (terms.kept, terms.returned) = (Permission::Full, Permission::Full);
        }
        terms
    }

    /// The promises about the whole call that are left to check at run time.
    pub fn unproved_effects(&self, promised: RegionTerms) -> RegionTerms {
        let allows = |location, roots: Roots| {
            let access: Access = promised.effects.get(location);
            (self.read & roots == 0 || access.reads()) && (self.written & roots == 0 || access.writes())
        };
        let through_arguments = if self.pointer_params == 0 { 0 } else { ANY_PARAM | UNKNOWN };
        let kept = allows(MemoryLocation::Argument, through_arguments)
            && allows(MemoryLocation::Other, GLOBAL | UNKNOWN)
            && (!self.touches_inaccessible
                || promised.allows_outside_effects()
                || promised.effects.get(MemoryLocation::Inaccessible).writes());
        RegionTerms {
            effects: if kept { MemoryEffects::ANY } else { promised.effects },
            nofree: promised.nofree && self.frees,
        }
    }
}

/// Whether the entry block stores to all of a parameter's `initializes` before anything else touches that memory.
fn initializes_at_entry(flow: &Flow<'_>, order: &[Inst], param: u32) -> bool {
    let (module, function) = (flow.around.module, flow.function);
    let mut left = module[function.attributes.param(param as usize)].initializes().to_vec();
    let mut offsets = FxHashMap::from_iter([(Operand::Param(param), 0i64)]);
    for &inst in order {
        if left.is_empty() {
            return true;
        }
        let kind = &function[inst].kind;
        let uses = |operand| flow.of(operand) >> param & 1 != 0;
        let written = match kind {
            InstKind::Gep { source, base, indices } => {
                let add = |sum: i64, step: &GepStep| {
                    if let GepStep::Fixed(offset) = step { sum.checked_add(*offset) } else { None }
                };
                let offset = offsets
                    .get(base)
                    .and_then(|&start| gep_steps(module, *source, indices)?.iter().try_fold(start, add));
                offsets.extend(offset.map(|offset| (Operand::Inst(inst), offset)));
                continue;
            }
            InstKind::Store { value, pointer, volatile: false, atomic: None, .. } if !uses(*value) => {
                Some((*pointer, module.layout_of(module.type_of(function, *value)).map(|layout| layout.store_size)))
            }
            InstKind::Call { call }
                if matches!(flow.around.builtin(kind), Some(Builtin::MemSet | Builtin::MemCopy))
                    && !uses(call.args[1]) =>
            {
                Some((call.args[0], call.args[2].as_constant().and_then(|length| module.as_u64(length))))
            }
            _ if kind.is_terminator() || kind.operands().into_iter().any(uses) => return false,
            _ => None,
        };
        if let Some((pointer, Some(length))) = written
            && let Some(&start) = offsets.get(&pointer)
        {
            let end = start.saturating_add_unsigned(length);
            let rest = |&(low, high): &(i64, i64)| [(low, high.min(start)), (low.max(end), high)];
            left = left.iter().flat_map(rest).filter(|(low, high)| low < high).collect();
        }
    }
    false
}
