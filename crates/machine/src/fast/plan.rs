//! Decides which instructions need no operation of their own.
//!
//! A *sunk* instruction is folded into each of its users: an address into an access, a comparison into a branch, an
//! extension into whatever reads it, a load of a private alloca into plain use of its register. It is pure, so the
//! general path can evaluate it on demand, provided that its own operands are kept until then.

use llvet_ir::{
    AttributeKind, CastOp, EntityRef, EntitySet, Flags, Function, Inst, InstKind, IntPredicate, Module, SecondaryMap,
    Type,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::registers::width_of;
use crate::analysis::{Facts, GepStep, Operand, gep_steps};

/// Where a value is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Use {
    pub position: u32,
    /// Whether a phi reads it, after the terminator at `position`.
    pub on_edge: bool,
}

/// A `getelementptr` that one access can do: a fixed offset that is not negative, and perhaps one scaled index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub base: Operand,
    pub offset: u32,
    pub index: Option<(Operand, u16)>,
}

pub(super) struct Plan {
    pub sunk: EntitySet<Inst>,
    /// For each parameter, then each instruction: where its register is read, once sunk users are accounted for.
    uses: Vec<SmallVec<[Use; 2]>>,
    params: usize,
    /// Values that are made in the register of the private alloca that they are stored to, with that store.
    pub forwarded: FxHashMap<Operand, Inst>,
    /// Private allocas that may be read before they are written.
    pub uninitialized: Vec<Inst>,
    /// Whether `longjmp` may come back into it, which no reasoning about control flow foresees.
    pub returns_twice: bool,
}

/// Whether a value is one integer, float or pointer that fits a register.
pub(super) fn is_word(module: &Module, ty: Type) -> bool {
    width_of(module, ty).is_some_and(|width| width <= 64)
}

pub(super) fn address_of(module: &Module, function: &Function, gep: Inst) -> Option<Address> {
    let InstKind::Gep { source, base, indices } = &function[gep].kind else { return None };
    let mut address = Address { base: *base, offset: 0, index: None };
    for step in gep_steps(module, *source, indices).filter(|_| function[gep].ty == Type::PTR)? {
        match step {
            GepStep::Fixed(offset) => address.offset = address.offset.checked_add(offset.try_into().ok()?)?,
            GepStep::Scaled { index, stride }
                if address.index.is_none() && is_word(module, module.type_of(function, index)) =>
            {
                address.index = Some((index, stride.try_into().ok()?));
            }
            GepStep::Scaled { .. } => return None,
        }
    }
    Some(address)
}

fn calls_setjmp(module: &Module, kind: &InstKind) -> bool {
    kind.as_call().is_some_and(|call| {
        let declared = module.direct_callee(call).and_then(|global| Some((global, module.function(global)?)));
        module[call.attributes.function].has(AttributeKind::ReturnsTwice)
            || declared.is_some_and(|(global, callee)| {
                module[callee.attributes.function].has(AttributeKind::ReturnsTwice)
                    || callee.is_declaration() && module.global_name(global).ends_with("setjmp")
            })
    })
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

    pub fn new(module: &Module, function: &Function, facts: &Facts) -> Self {
        let params = function.params.len();
        let mut plan = Self {
            sunk: EntitySet::new(),
            uses: vec![SmallVec::new(); params + function.insts.len()],
            params,
            forwarded: FxHashMap::default(),
            uninitialized: Vec::new(),
            returns_twice: facts.order.iter().any(|&inst| calls_setjmp(module, &function[inst].kind)),
        };
        for (position, &inst) in (0..).zip(&facts.order) {
            let mut add =
                |operand, site| plan.number(operand).into_iter().for_each(|number| plan.uses[number].push(site));
            match &function[inst].kind {
                InstKind::Phi { incoming } => {
                    for &(operand, block) in incoming {
                        let terminator = function.layout.last_inst(block).expect("a block has a terminator");
                        add(operand, Use { position: facts.position[terminator], on_edge: true });
                    }
                }
                kind => kind.for_each_operand(|operand| add(operand, Use { position, on_edge: false })),
            }
        }
        if !plan.returns_twice {
            plan.sink(module, function, facts);
        }
        plan.forward_stores(function, facts);
        plan
    }

    /// Goes through the text backward. An instruction is sunk only if all its users come later in the text.
    fn sink(&mut self, module: &Module, function: &Function, facts: &Facts) {
        let mut next_store = SecondaryMap::<Inst, u32>::with_default(u32::MAX);
        for (position, &inst) in (0..facts.order.len() as u32).zip(&facts.order).rev() {
            let data = &function[inst];
            if let InstKind::Store { pointer: Operand::Inst(alloca), .. } = data.kind {
                next_store[alloca] = position;
            }
            let number = self.params + inst.index();
            let direct = std::mem::take(&mut self.uses[number]);
            let user = |site: &Use| facts.order[site.position as usize];
            let mut uses = SmallVec::<[Use; 2]>::new();
            for site in &direct {
                if !site.on_edge && self.sunk.contains(user(site)) {
                    uses.extend_from_slice(self.uses(user(site).into()));
                } else {
                    uses.push(*site);
                }
            }
            let users_are = |test: &dyn Fn(&InstKind) -> bool| {
                direct.iter().all(|site| !site.on_edge && test(&function[user(site)].kind))
            };
            let stays_in_block =
                || uses.iter().all(|site| facts.block_of[site.position as usize] == facts.block_of[position as usize]);
            let is_word = |operand| is_word(module, module.type_of(function, operand));
            let sinks = direct.iter().all(|site| site.position > position)
                && match data.kind {
                    InstKind::Load { pointer: Operand::Inst(alloca), .. } if facts.private.contains(alloca) => {
                        stays_in_block() && uses.iter().all(|site| site.position <= next_store[alloca])
                    }
                    InstKind::Gep { .. } => {
                        let accesses = users_are(&|kind| match *kind {
                            InstKind::Load { .. } => true,
                            InstKind::Store { value, .. } => value != inst.into(),
                            _ => false,
                        });
                        accesses
                            && address_of(module, function, inst)
                                .is_some_and(|address| address.index.is_none() || stays_in_block())
                    }
                    InstKind::ICmp { lhs, predicate, .. } if is_word(lhs) => {
                        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
                        (data.flags.is_empty() || !is_equality)
                            && stays_in_block()
                            && users_are(&|kind| matches!(kind, InstKind::CondBr { .. }))
                    }
                    // These users refuse poison and undef, whose masks the extension would have changed.
                    InstKind::Cast { op: CastOp::ZExt, value }
                        if data.flags == Flags::NONE && is_word(inst.into()) && is_plain(module, function, value) =>
                    {
                        users_are(&|kind| {
                            matches!(
                                kind,
                                InstKind::Binary { .. }
                                    | InstKind::ICmp { .. }
                                    | InstKind::Gep { .. }
                                    | InstKind::Switch { .. }
                                    | InstKind::Store { .. }
                            )
                        })
                    }
                    InstKind::Cast { op: CastOp::ZExt | CastOp::SExt, .. } if data.ty == Type::I64 => {
                        stays_in_block() && users_are(&|kind| matches!(kind, InstKind::Gep { .. }))
                    }
                    _ => false,
                };
            if sinks {
                self.sunk.insert(inst);
            }
            self.uses[number] = uses;
        }
        // Blocks come in any order, so any value may have a sunk user that was not yet decided at its own turn.
        for number in 0..self.uses.len() {
            let expand = |&site: &Use| {
                let user = facts.order[site.position as usize];
                if !site.on_edge && self.sunk.contains(user) {
                    self.uses(user.into()).into()
                } else {
                    SmallVec::<[Use; 2]>::from_elem(site, 1)
                }
            };
            self.uses[number] = self.uses[number].iter().flat_map(expand).collect();
        }
    }

    fn forward_stores(&mut self, function: &Function, facts: &Facts) {
        let (mut written, mut touched) = (EntitySet::new(), EntitySet::new());
        for (position, &inst) in (0..).zip(&facts.order) {
            let in_entry = facts.block_of[position as usize] == facts.block_of[0];
            match function[inst].kind {
                InstKind::Load { pointer: Operand::Inst(alloca), .. } if in_entry => _ = touched.insert(alloca),
                InstKind::Store { pointer: Operand::Inst(alloca), value, .. } if facts.private.contains(alloca) => {
                    let is_first = in_entry && touched.insert(alloca);
                    if is_first {
                        written.insert(alloca);
                    }
                    let can_forward = match value {
                        Operand::Param(_) => is_first,
                        Operand::Inst(source) => {
                            let kind = &function[source].kind;
                            facts.position[source] + 1 == position
                                && !self.sunk.contains(source)
                                && !(kind.is_terminator()
                                    || matches!(
                                        kind,
                                        InstKind::Phi { .. }
                                            | InstKind::ExtractValue { .. }
                                            | InstKind::ExtractElement { .. }
                                    ))
                        }
                        _ => false,
                    };
                    if can_forward && self.uses(value).len() == 1 && !self.returns_twice {
                        self.forwarded.insert(value, inst);
                    }
                }
                _ => {}
            }
        }
        self.uninitialized = facts.private.iter().filter(|&alloca| !written.contains(alloca)).collect();
    }
}

/// Whether a value is too narrow to be a copy of a pointer.
fn is_plain(module: &Module, function: &Function, value: Operand) -> bool {
    width_of(module, module.type_of(function, value)).is_some_and(|width| width != module.data_layout().pointer(0).bits)
}
