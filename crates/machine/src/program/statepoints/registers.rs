//! Makes registers that hold collected pointers expire, even those that hold integers at a pointer's type.
//!
//! Each such value gets a stamp of the epoch that it was made in, and each use checks that. A value that no path carries
//! past a call that may collect needs neither, so correctly relocated code gets no checks at all.
//!
//! Outside the collected address space, a pointer's type does not tell whose it is. Front ends for old releases keep
//! objects, locals and tagged integers alike in `i64*`. Such a register expires only if it points to a collected object.
//! Under a front end's own allocator no object is known as one, so a register that is relocated and points into the heap
//! counts: the front end has itself said that it may move.

use llvet_ir::analysis::{Cfg, relocated_pointers};
use llvet_ir::{Block, ConstantKind, Global, Inst, InstData, InstKind, Module, SecondaryMap, Type};
use llvet_semantics::decoded::GcOp;
use rustc_hash::FxHashSet;

use super::Hook;
use super::lower::Editor;
use crate::program::Operand;

/// The address space of collected pointers, by the convention of every statepoint strategy in LLVM.
const COLLECTED_SPACE: u32 = 1;

/// A stamp that never expires.
pub(crate) const FRESH: u64 = u64::MAX;

/// When a register expires, as far as its type tells.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Expiry {
    /// It holds no pointer.
    #[default]
    Never,
    /// It holds pointers, but none of the collected address space.
    IfCollected,
    /// It holds a pointer of that space.
    Always,
}

pub(super) type Expiries = SecondaryMap<Type, Expiry>;

pub(super) fn expiries(module: &Module) -> Expiries {
    let mut expiries = Expiries::new();
    for ty in module.types.post_order() {
        expiries[ty] = match module.types.address_space(ty) {
            Some(COLLECTED_SPACE) => Expiry::Always,
            Some(_) => Expiry::IfCollected,
            None => module.types.parts(ty).iter().map(|&part| expiries[part]).max().unwrap_or_default(),
        };
    }
    expiries
}

#[derive(Clone, Copy)]
struct Use {
    value: Operand,
    user: Inst,
    /// The block that it is read in: for a phi, the predecessor.
    block: Block,
    /// The position of the last call before it in that block that may collect; zero if there is none.
    barrier: usize,
}

impl Editor<'_> {
    pub(super) fn stamp_registers(&mut self, expiries: &Expiries) {
        let relocated: FxHashSet<_> = relocated_pointers(self.module, self.function).into_iter().flatten().collect();
        for uses in self.uses_of_suspects(expiries) {
            let value = uses[0].value;
            let is_in_doubt = expiries[self.module.type_of(self.function, value)] == Expiry::IfCollected;
            let args = if is_in_doubt { vec![value, self.number(relocated.contains(&value).into())] } else { vec![] };
            let stamp = match value {
                Operand::Inst(definition) => self.hook_after(definition, Hook::Stamp, &args, Type::I64),
                _ => {
                    let first = self.start_of(self.function.layout.entry().expect("the function has a body"));
                    let data = self.hook(Hook::Stamp, 1, &args, Type::I64);
                    let stamp = self.function.insert_before(first, data);
                    self.record(stamp, first, None)
                }
            };
            for uses in uses.chunk_by(|a, b| a.user == b.user) {
                self.check_before(uses[0].user, value, stamp.into());
            }
        }
    }

    /// A phi is checked once its block is entered, by way of a phi of stamps.
    fn check_before(&mut self, user: Inst, value: Operand, stamp: Operand) {
        let (next, stamp, steps) = match self.function[user].kind.clone() {
            InstKind::Phi { mut incoming } => {
                let fresh = self.number(FRESH);
                incoming.iter_mut().for_each(|(input, _)| *input = if *input == value { stamp } else { fresh });
                let phi = self.function.insert_before(user, InstData::new(InstKind::Phi { incoming }, Type::I64));
                let block = self.function.layout.inst_block(user).expect("the phi is in a block");
                (self.start_of(block), self.record(phi, user, None).into(), 2)
            }
            _ => (user, stamp, 1),
        };
        let data = self.hook(Hook::Check, steps, &[stamp], Type::VOID);
        let check = self.function.insert_before(next, data);
        self.record(check, user, Some(value));
    }

    /// A plain call may collect too, if its callee reaches a statepoint.
    fn may_collect(&self, inst: Inst) -> bool {
        let Some(call) = self.function[inst].kind.as_call() else { return false };
        let is_external = |callee: Global| callee != self.global && self.module[callee].is_declaration();
        self.call_to(inst, GcOp::Statepoint).is_some() || !self.module.direct_callee(call).is_some_and(is_external)
    }

    /// All the uses of each value that some path carries past a call that may collect.
    fn uses_of_suspects(&self, expiries: &Expiries) -> Vec<Vec<Use>> {
        let (module, function) = (&*self.module, &*self.function);
        let is_null = |operand: Operand| operand.as_constant().is_some_and(|it| module[it].kind == ConstantKind::Null);
        let (mut positions, mut last_barriers) = (SecondaryMap::<Inst, usize>::new(), SecondaryMap::new());
        let mut uses = Vec::new();
        for block in function.layout.blocks() {
            for (position, user) in (1..).zip(function.layout.block_insts(block)) {
                positions[user] = position;
                match &function[user].kind {
                    InstKind::Phi { incoming } => {
                        uses.extend(incoming.iter().map(|&(value, block)| Use { value, user, block, barrier: 0 }))
                    }
                    // Moving an object does not change whether a pointer to it is null.
                    &InstKind::ICmp { lhs, rhs, .. } if is_null(lhs) || is_null(rhs) => {}
                    kind if kind.is_pad() => {}
                    kind => kind
                        .for_each_operand(|value| uses.push(Use { value, user, block, barrier: last_barriers[block] })),
                }
                if self.may_collect(user) {
                    last_barriers[block] = position;
                }
            }
        }
        let is_local =
            |value: Operand| value.as_inst().is_some_and(|inst| matches!(function[inst].kind, InstKind::Alloca { .. }));
        uses.retain(|it| match expiries[module.type_of(function, it.value)] {
            _ if it.value.as_constant().is_some() => false,
            Expiry::Never => false,
            Expiry::IfCollected => !is_local(it.value),
            Expiry::Always => true,
        });
        uses.iter_mut()
            .filter(|it| function[it.user].kind.is_phi())
            .for_each(|it| it.barrier = last_barriers[it.block]);
        uses.sort_by_key(|it| (it.value, it.user));

        let (cfg, mut searched_for) = (Cfg::new(function), SecondaryMap::<Block, Option<Operand>>::new());
        let is_suspect = |uses: &&[Use]| {
            let value = uses[0].value;
            let home = value.as_inst().and_then(|inst| Some((function.layout.inst_block(inst)?, positions[inst])));
            let mut pending: Vec<_> = uses.iter().map(|it| (it.block, it.barrier)).collect();
            while let Some((block, barrier)) = pending.pop() {
                let defined_at = home.filter(|&(home, _)| home == block).map(|(_, position)| position);
                if barrier > defined_at.unwrap_or(0) {
                    return true;
                }
                let before = cfg.predecessors(block).iter().filter(|_| defined_at.is_none());
                let unseen = before.filter(|&&from| searched_for[from].replace(value) != Some(value));
                pending.extend(unseen.map(|&from| (from, last_barriers[from])));
            }
            false
        };
        uses.chunk_by(|a, b| a.value == b.value).filter(is_suspect).map(<[Use]>::to_vec).collect()
    }
}
