//! Decides which instructions need no operation of their own.
//!
//! A *folded* instruction is worked into each of its users: an address into an access, a comparison into a branch, an
//! extension into whatever reads it, a load of a variable into plain use of its register. It is pure, so the
//! general path can evaluate it on demand, provided that its own operands are kept until then.

use llvet_ir::{
    CastOp, EntityRef, EntitySet, Flags, Function, Inst, InstKind, IntPredicate, Module, SecondaryMap, Type,
};
use llvet_machine::engine::{CallSite, Operand, Outline, Program};
use llvet_semantics::Rule;
use llvet_semantics::decoded::{Effect, GepOffset, gep_offsets};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::bytecode::width_of;

/// Where a value is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub position: u32,
    /// Whether it is read after the instruction at `position`: by a phi, or by the check of a call's result.
    pub on_edge: bool,
}

/// A `getelementptr` that one access can do: a fixed offset that is not negative, and perhaps one scaled index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub base: Operand,
    pub offset: u32,
    pub index: Option<(Operand, u16)>,
}

pub(crate) struct Plan {
    pub folded: EntitySet<Inst>,
    /// For each parameter, then each instruction: where its register is read, once folded users are accounted for.
    uses: Vec<SmallVec<[Use; 2]>>,
    params: usize,
    /// Values that are made in the register of the variable that they are stored to, with that store.
    pub forwarded: FxHashMap<Operand, Inst>,
    /// The variables that must be undef on entry, in order.
    pub uninitialized: Vec<Inst>,
    /// Those that each `llvm.lifetime.start` must make undef, since they may be read before they are written.
    pub resets: FxHashMap<Inst, SmallVec<[Inst; 2]>>,
}

/// Whether a value is one integer, float or pointer that fits a register.
pub(crate) fn is_word(module: &Module, ty: Type) -> bool {
    width_of(module, ty).is_some_and(|width| width <= 64)
}

pub(crate) fn address_of(module: &Module, function: &Function, gep: Inst) -> Option<Address> {
    let InstKind::Gep { source, base, indices } = &function[gep].kind else { return None };
    let mut address = Address { base: *base, offset: 0, index: None };
    for step in gep_offsets(module, *source, indices.iter().copied()).filter(|_| is_word(module, function[gep].ty))? {
        match step {
            GepOffset::Fixed(offset) => address.offset = address.offset.checked_add(offset.try_into().ok()?)?,
            GepOffset::Scaled { index, stride }
                if address.index.is_none() && is_word(module, module.type_of(function, index)) =>
            {
                address.index = Some((index, stride.try_into().ok()?));
            }
            GepOffset::Scaled { .. } => return None,
        }
    }
    Some(address)
}

impl Plan {
    /// The index of a parameter or an instruction among all of the function's values.
    pub fn number(&self, operand: Operand) -> Option<usize> {
        match operand {
            Operand::Param(index) => Some(index as usize),
            Operand::Inst(inst) => Some(self.params + inst.index()),
            Operand::Constant(_) | Operand::Metadata(_) => None,
        }
    }

    pub fn uses(&self, operand: Operand) -> &[Use] {
        self.number(operand).map_or(&[], |number| &self.uses[number])
    }

    /// `also_read` gives the values that the instruction at a position reads besides its operands.
    pub fn new<'a>(
        program: &Program<'_>,
        function: &Function,
        outline: &Outline,
        also_read: impl Fn(u32) -> &'a [Operand],
    ) -> Self {
        let params = function.params.len();
        let mut plan = Self {
            folded: EntitySet::new(),
            uses: vec![SmallVec::new(); params + function.insts.len()],
            params,
            forwarded: FxHashMap::default(),
            uninitialized: Vec::new(),
            resets: FxHashMap::default(),
        };
        for (position, &inst) in (0..).zip(&outline.order) {
            let mut add =
                |operand, site| plan.number(operand).into_iter().for_each(|number| plan.uses[number].push(site));
            match &function[inst].kind {
                InstKind::Phi { incoming } => {
                    for &(operand, block) in incoming {
                        let terminator = function.layout.last_inst(block).expect("a block has a terminator");
                        add(operand, Use { position: outline.position[terminator], on_edge: true });
                    }
                }
                kind => kind.for_each_operand(|operand| add(operand, Use { position, on_edge: false })),
            }
            let call = function[inst].kind.as_call().map(|call| CallSite { function, inst, call });
            if let Some((size, count)) = call.and_then(|call| program.allocation_size(call)) {
                [size].into_iter().chain(count).for_each(|factor| add(factor, Use { position, on_edge: true }));
            }
            also_read(position).iter().for_each(|&operand| add(operand, Use { position, on_edge: false }));
        }
        if !outline.may_be_reentered {
            plan.fold(program.module, function, outline);
            plan.see_through_earlier_users(outline);
        }
        plan.forward_stores(program, function, outline);
        plan.find_resets(program, function, outline);
        plan
    }

    /// The places where a value's register is read, given those where the value is named. A folded user reads it wherever
    /// that user is itself read.
    fn through_folded_users(&self, outline: &Outline, direct: &[Use]) -> SmallVec<[Use; 2]> {
        let mut uses = SmallVec::new();
        for site in direct {
            let user = outline.order[site.position as usize];
            if !site.on_edge && self.folded.contains(user) {
                uses.extend_from_slice(self.uses(user.into()));
            } else {
                uses.push(*site);
            }
        }
        uses
    }

    /// Goes through the text backward. An instruction is folded only if all its users come later in the text, so their own
    /// uses are final by the time that it is decided.
    fn fold(&mut self, module: &Module, function: &Function, outline: &Outline) {
        let mut next_store = SecondaryMap::<Inst, u32>::with_default(u32::MAX);
        for (position, &inst) in (0..outline.order.len() as u32).zip(&outline.order).rev() {
            let variables = &outline.variables;
            match &function[inst].kind {
                &InstKind::Store { pointer, .. } => {
                    variables.at(pointer).into_iter().for_each(|it| next_store[it] = position)
                }
                kind => {
                    let marked = variables.marked_by(kind).map_or(&[][..], |alloca| variables.of(alloca));
                    marked.iter().for_each(|&variable| next_store[variable] = position);
                }
            }
            let number = self.params + inst.index();
            let direct = std::mem::take(&mut self.uses[number]);
            let uses = self.through_folded_users(outline, &direct);
            let candidate = Candidate { module, function, outline, inst, direct: &direct, uses: &uses };
            if direct.iter().all(|site| site.position > position) && candidate.is_foldable(&next_store) {
                self.folded.insert(inst);
            }
            self.uses[number] = uses;
        }
    }

    /// Blocks come in any order, so a value may have a folded user above it, which [`fold`](Self::fold) had not yet seen.
    /// Parameters have no turn there at all.
    fn see_through_earlier_users(&mut self, outline: &Outline) {
        for number in 0..self.uses.len() {
            self.uses[number] = self.through_folded_users(outline, &self.uses[number]);
        }
    }

    fn forward_stores(&mut self, program: &Program<'_>, function: &Function, outline: &Outline) {
        let (mut written, mut touched, variables) = (EntitySet::new(), EntitySet::new(), &outline.variables);
        for (position, &inst) in (0..).zip(&outline.order) {
            let in_entry = outline.block_of[position as usize] == outline.block_of[0];
            match function[inst].kind {
                InstKind::Load { pointer, .. } if in_entry => touched.extend(variables.at(pointer)),
                InstKind::Store { pointer, value, .. } if let Some(variable) = variables.at(pointer) => {
                    let is_first = in_entry && touched.insert(variable);
                    if is_first {
                        written.insert(variable);
                    }
                    let can_forward = match value {
                        // The general path resets whole allocas, which must not lose an argument.
                        Operand::Param(_) => {
                            is_first && variables.of(variable) == [variable] && !outline.dormant.contains(variable)
                        }
                        Operand::Inst(source) => {
                            let kind = &function[source].kind;
                            outline.position[source] + 1 == position
                                && !self.folded.contains(source)
                                && !kind.is_terminator()
                                && !passes_taint_unseen(kind)
                        }
                        _ => false,
                    };
                    if can_forward && self.uses(value).len() == 1 && !outline.may_be_reentered {
                        self.forwarded.insert(value, inst);
                    }
                }
                _ => {}
            }
        }
        let starts_live =
            |&&alloca: &&Inst| !outline.dormant.contains(alloca) || !program.options.checks.has(Rule::Lifetime);
        let live = variables.allocas().iter().filter(starts_live).flat_map(|&alloca| variables.of(alloca));
        self.uninitialized = live.copied().filter(|&variable| !written.contains(variable)).collect();
        self.uninitialized.sort_unstable();
    }

    fn find_resets(&mut self, program: &Program<'_>, function: &Function, outline: &Outline) {
        let variables = &outline.variables;
        if variables.allocas().is_empty() || !program.options.checks.has(Rule::Lifetime) {
            return;
        }
        // For each variable whose next access is a store, the block of that.
        let mut stored_in = SecondaryMap::new();
        for (&inst, &block) in outline.order.iter().zip(&outline.block_of).rev() {
            match &function[inst].kind {
                &InstKind::Load { pointer, .. } if let Some(variable) = variables.at(pointer) => {
                    stored_in[variable] = None
                }
                &InstKind::Store { pointer, .. } if let Some(variable) = variables.at(pointer) => {
                    stored_in[variable] = Some(block)
                }
                kind if let Some(alloca) = variables.marked_by(kind)
                    && program.effect_of(kind) == Some(Effect::LifetimeStart) =>
                {
                    let members = variables.of(alloca).iter().copied();
                    self.resets.insert(inst, members.filter(|&variable| stored_in[variable] != Some(block)).collect());
                }
                _ => {}
            }
        }
    }
}

/// An instruction that might be folded into its users.
struct Candidate<'a> {
    module: &'a Module,
    function: &'a Function,
    outline: &'a Outline,
    inst: Inst,
    /// Where it is named.
    direct: &'a [Use],
    /// Where it would be evaluated.
    uses: &'a [Use],
}

impl Candidate<'_> {
    fn users_are(&self, test: impl Fn(&InstKind) -> bool) -> bool {
        let kind_at = |site: &Use| &self.function[self.outline.order[site.position as usize]].kind;
        self.direct.iter().all(|site| !site.on_edge && test(kind_at(site)))
    }

    fn stays_in_block(&self) -> bool {
        let block_of = |position: u32| self.outline.block_of[position as usize];
        self.uses.iter().all(|site| block_of(site.position) == block_of(self.outline.position[self.inst]))
    }

    /// `next_store` has the position of the next store to each variable.
    fn is_foldable(&self, next_store: &SecondaryMap<Inst, u32>) -> bool {
        use InstKind::{Binary, Cast, CondBr, Gep, ICmp, Load, Store, Switch};
        let Self { module, function, inst, .. } = *self;
        let data = &function[inst];
        let is_word = |operand| is_word(module, module.type_of(function, operand));
        match data.kind {
            _ if self.outline.variables.at(inst.into()).is_some() => false,
            Load { pointer, .. } if let Some(variable) = self.outline.variables.at(pointer) => {
                self.outline.annotations.result(inst).is_none()
                    && self.users_are(|kind| !passes_taint_unseen(kind))
                    && self.stays_in_block()
                    && self.uses.iter().all(|site| site.position <= next_store[variable])
            }
            Gep { .. } => {
                let takes_as_address = |kind: &InstKind| match *kind {
                    Load { .. } => true,
                    Store { value, .. } => value != inst.into(),
                    _ => false,
                };
                let is_cheap = |address: Address| address.index.is_none() || self.stays_in_block();
                self.users_are(takes_as_address) && address_of(module, function, inst).is_some_and(is_cheap)
            }
            ICmp { lhs, predicate, .. } if is_word(lhs) => {
                let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
                (data.flags.is_empty() || !is_equality)
                    && self.stays_in_block()
                    && self.users_are(|kind| matches!(kind, CondBr { .. }))
            }
            // These users refuse poison and undef, whose masks the extension would have changed.
            Cast { op: CastOp::ZExt, value }
                if data.flags == Flags::NONE && is_word(inst.into()) && is_plain(module, function, value) =>
            {
                self.users_are(|kind| {
                    matches!(kind, Binary { .. } | ICmp { .. } | Gep { .. } | Switch { .. } | Store { .. })
                })
            }
            Cast { op: CastOp::ZExt | CastOp::SExt, .. } if data.ty == Type::I64 => {
                self.stays_in_block() && self.users_are(|kind| matches!(kind, Gep { .. }))
            }
            _ => false,
        }
    }
}

/// Whether an instruction's operations move poison and undef without giving up. The load before it, or the store after it,
/// then needs an operation of its own, to add its hop to their path.
fn passes_taint_unseen(kind: &InstKind) -> bool {
    use InstKind::{Cast, ExtractElement, ExtractValue, InsertElement, InsertValue, Phi, Select};
    matches!(
        kind,
        Phi { .. }
            | Select { .. }
            | InsertValue { .. }
            | InsertElement { .. }
            | ExtractValue { .. }
            | ExtractElement { .. }
            | Cast { op: CastOp::BitCast | CastOp::IntToPtr, .. }
    )
}

/// Whether a value is too narrow to be a copy of a pointer.
fn is_plain(module: &Module, function: &Function, value: Operand) -> bool {
    width_of(module, module.type_of(function, value)).is_some_and(|width| width != module.data_layout().pointer(0).bits)
}
