//! Makes registers that hold collected pointers expire, even those that hold integers at a pointer's type.
//!
//! Each such value gets a stamp of the epoch that it was made in, and each use checks that. A value that no path carries
//! past a call that may collect needs neither, so correctly relocated code gets no checks at all.

use llvet_ir::analysis::Cfg;
use llvet_ir::{Block, ConstantKind, EntitySet, Global, Inst, InstData, InstKind, Module, SecondaryMap, Type};
use llvet_semantics::decoded::GcOp;

use super::Hook;
use super::lower::Editor;
use crate::program::Operand;

/// The address space of collected pointers, by the convention of every statepoint strategy in LLVM.
const COLLECTED_SPACE: u32 = 1;

/// A stamp that never expires.
const FRESH: u64 = u64::MAX;

/// The types that are or contain collected pointers.
pub(super) fn collected_types(module: &Module) -> EntitySet<Type> {
    let mut collected = EntitySet::new();
    for ty in module.types.post_order() {
        let holds_one = module.types.parts(ty).iter().any(|&part| collected.contains(part));
        if holds_one || module.types.address_space(ty) == Some(COLLECTED_SPACE) {
            collected.insert(ty);
        }
    }
    collected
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
    pub(super) fn stamp_registers(&mut self, collected: &EntitySet<Type>) {
        for uses in self.uses_of_suspects(collected) {
            let value = uses[0].value;
            let stamp = match value {
                Operand::Inst(definition) => self.hook_after(definition, Hook::Stamp, &[], Type::I64),
                _ => {
                    let first = self.start_of(self.function.layout.entry().expect("the function has a body"));
                    let data = self.hook(Hook::Stamp, 1, &[], Type::I64);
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
    fn uses_of_suspects(&self, collected: &EntitySet<Type>) -> Vec<Vec<Use>> {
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
        uses.retain(|it| it.value.as_constant().is_none() && collected.contains(module.type_of(function, it.value)));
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
