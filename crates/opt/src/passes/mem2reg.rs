//! `mem2reg`: keeps in registers the stack slots that are only loaded and stored, all at one type.
//!
//! This is Cytron et al.'s construction, pruned: a slot gets a phi where two of its values meet and it is still to be
//! read. One walk down the dominator tree then tells each load what it reads. A slot starts as `undef`, not `poison`.

use llvet_ir::{
    Block, DebugOperand, DebugRecord, DebugRecordKind, EntitySet, Flags, Inst, InstKind, SecondaryMap, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::flow::Flow;
use crate::body::Body;

struct Slot {
    alloca: Inst,
    ty: Type,
    undef: Value,
    /// The blocks that store to it or reset it, and those that read what it held on entering them.
    writers: Vec<Block>,
    readers: Vec<Block>,
    /// The records that say which source variables live in it.
    declarations: Vec<DebugRecord>,
}

/// What an instruction does to a slot.
enum Action {
    Load,
    Store(Value),
    /// A lifetime marker, after which the contents are lost.
    Reset,
}

struct Promoter {
    slots: Vec<Slot>,
    numbers: SecondaryMap<Inst, Option<usize>>,
    /// The new phis of each block, each with its slot.
    phis: SecondaryMap<Block, Vec<(usize, Inst)>>,
}

pub(super) fn run(body: &mut Body) {
    let mut promoter = Promoter { slots: Vec::new(), numbers: SecondaryMap::new(), phis: SecondaryMap::new() };
    let has_statepoints = body.has_statepoints();
    for alloca in body.insts_of(&[body.entry()]) {
        let Some(ty) = promoted_type(body, alloca) else { continue };
        // A collector cannot update a pointer that sits in a register which the statepoint does not list.
        if !(has_statepoints && may_hold_collected_pointer(body, ty)) {
            let undef = body.module.constants.intern(ty, llvet_ir::ConstantKind::Undef).into();
            let (writers, readers, declarations) = Default::default();
            promoter.numbers[alloca] = Some(promoter.slots.len());
            promoter.slots.push(Slot { alloca, ty, undef, writers, readers, declarations });
        }
    }
    if !promoter.slots.is_empty() {
        let flow = body.flow();
        promoter.survey(body);
        promoter.place_phis(body, &flow);
        promoter.rename(body, &flow);
    }
}

/// The one type at which `alloca` is accessed, if it is only loaded, stored to and marked.
fn promoted_type(body: &Body, alloca: Inst) -> Option<Type> {
    let InstKind::Alloca { allocated, count: None, inalloca: false, swifterror: false, .. } = body[alloca].kind else {
        return None;
    };
    let mut accessed = None;
    for &user in body.users(alloca).iter().filter(|&&user| !body.is_lifetime_marker(user)) {
        let ty = match body.plain_store(user) {
            Some((value, _)) => (value != alloca.into()).then(|| body.type_of(value))?,
            None => body.plain_load(user).map(|_| body[user].ty)?,
        };
        accessed = Some((accessed.unwrap_or(ty) == ty).then_some(ty)?);
    }
    let (ty, layout) = (accessed.unwrap_or(allocated), |ty| body.module.layout_of(ty).filter(|it| !it.scalable));
    (ty == allocated || layout(ty)?.store_size <= layout(allocated)?.size).then_some(ty)
}

fn may_hold_collected_pointer(body: &Body, ty: Type) -> bool {
    let types = &body.module.types;
    types.is_aggregate(ty) || types.address_space(types.scalar(ty)).is_some_and(|space| space != 0)
}

/// The blocks where each block's dominance ends (Cooper, Harvey and Kennedy).
fn dominance_frontiers(flow: &Flow) -> SecondaryMap<Block, Vec<Block>> {
    let mut frontiers: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &join in &flow.order {
        let above = flow.dominators.immediate_dominator(join);
        for &from in flow.cfg.predecessors(join).iter().filter(|&&from| flow.dominators.is_reachable(from)) {
            let mut runner = Some(from);
            while let Some(block) = runner.filter(|&block| runner != above && frontiers[block].last() != Some(&join)) {
                frontiers[block].push(join);
                runner = flow.dominators.immediate_dominator(block);
            }
        }
    }
    frontiers
}

impl Promoter {
    fn action(&self, body: &Body, inst: Inst) -> Option<(usize, Action)> {
        let (pointer, action) = match &body[inst].kind {
            &InstKind::Load { pointer, .. } => (pointer, Action::Load),
            &InstKind::Store { pointer, value, .. } => (pointer, Action::Store(value)),
            InstKind::Call { call } if body.is_lifetime_marker(inst) => (call.args[0], Action::Reset),
            _ => return None,
        };
        Some((self.numbers[pointer.as_inst()?]?, action))
    }

    /// Finds the readers and writers of each slot, and takes the debug records that describe it.
    fn survey(&mut self, body: &mut Body) {
        for inst in body.layout().insts().collect::<Vec<_>>() {
            body.debug_records(inst).retain(|record| {
                let slot = record.values().next().and_then(|value| self.numbers[value.as_inst()?]);
                let slot = slot.filter(|_| record.kind == DebugRecordKind::Declare);
                slot.inspect(|&slot| self.slots[slot].declarations.push(record.clone())).is_none()
            });
            let Some((slot, action)) = self.action(body, inst) else { continue };
            let (slot, block) = (&mut self.slots[slot], body.block_of(inst));
            match action {
                _ if slot.writers.last() == Some(&block) => {}
                Action::Load => slot.readers.push(block),
                Action::Store(_) | Action::Reset => slot.writers.push(block),
            }
        }
    }

    fn place_phis(&mut self, body: &mut Body, flow: &Flow) {
        let frontiers = dominance_frontiers(flow);
        for (number, slot) in self.slots.iter_mut().enumerate().filter(|(_, slot)| !slot.readers.is_empty()) {
            let (mut joins, mut placed) = (Vec::new(), FxHashSet::default());
            let mut pending = slot.writers.clone();
            while let Some(block) = pending.pop() {
                let start = joins.len();
                joins.extend(frontiers[block].iter().copied().filter(|&join| placed.insert(join)));
                pending.extend_from_slice(&joins[start..]);
            }
            let live = if joins.is_empty() { EntitySet::new() } else { live_blocks(slot, flow) };
            for join in joins.into_iter().filter(|&join| live.contains(join)) {
                let first = body.function().first_non_phi(join).expect("a block has a terminator");
                let phi = body.insert(first, InstKind::Phi { incoming: Vec::new() }, slot.ty, Flags::NONE);
                self.phis[join].push((number, phi));
            }
        }
    }

    fn rename(&self, body: &mut Body, flow: &Flow) {
        // With the slots gone first, erasing an access does not search their long lists of users.
        self.slots.iter().for_each(|slot| body.erase(slot.alloca));
        let mut held: Vec<Vec<(Block, Value)>> = vec![Vec::new(); self.slots.len()];
        let mut entries: FxHashMap<Inst, Vec<(Value, Block)>> = FxHashMap::default();
        let mut blocks = flow.dominated_by(body.entry());
        blocks.extend(body.layout().blocks().filter(|&block| !flow.dominators.is_reachable(block)));
        for block in blocks {
            // The walk never returns below a block that it has left, so values from there can go for good.
            let current = |held: &mut Vec<Vec<(Block, Value)>>, slot: usize| {
                while held[slot].pop_if(|(from, _)| !flow.dominators.dominates(*from, block)).is_some() {}
                let last = held[slot].last().filter(|_| flow.dominators.is_reachable(block));
                last.map_or(self.slots[slot].undef, |entry| entry.1)
            };
            for &(slot, phi) in &self.phis[block] {
                held[slot].push((block, phi.into()));
                let mut places = body.layout().block_insts(block);
                let place = places.find(|&inst| !body[inst].kind.is_phi() && !body[inst].kind.is_pad());
                drop(places);
                place.into_iter().for_each(|inst| self.slots[slot].describe(body, inst, phi.into()));
            }
            for inst in body.insts_of(&[block]) {
                let Some((slot, action)) = self.action(body, inst) else { continue };
                match action {
                    Action::Load => {
                        body.replace(inst, current(&mut held, slot));
                        continue;
                    }
                    Action::Store(value) => {
                        self.slots[slot].describe(body, inst, value);
                        held[slot].push((block, value));
                    }
                    Action::Reset => held[slot].push((block, self.slots[slot].undef)),
                }
                body.erase(inst);
            }
            for &(slot, phi) in flow.cfg.successors(block).iter().flat_map(|&next| &self.phis[next]) {
                entries.entry(phi).or_default().push((current(&mut held, slot), block));
            }
        }
        for &(_, phi) in self.phis.values().flatten() {
            let incoming = entries.remove(&phi).unwrap_or_default();
            body.edit(phi, |data| data.kind = InstKind::Phi { incoming });
        }
    }
}

/// The blocks on entering which the slot's contents may still be read.
fn live_blocks(slot: &Slot, flow: &Flow) -> EntitySet<Block> {
    let (mut live, mut writers, mut pending) = (EntitySet::new(), EntitySet::new(), slot.readers.clone());
    writers.extend(slot.writers.iter().copied());
    while let Some(block) = pending.pop() {
        if live.insert(block) {
            pending.extend(flow.cfg.predecessors(block).iter().filter(|&&from| !writers.contains(from)));
        }
    }
    live
}

impl Slot {
    /// Tells a debugger that from `inst` on, the slot's variables have `value`.
    fn describe(&self, body: &mut Body, inst: Inst, value: Value) {
        for record in &self.declarations {
            // Any operation would apply to the address, which the value is not.
            if record.expression.is_some_and(|expression| body.module.node(expression).operands.is_empty()) {
                let (kind, operand) = (DebugRecordKind::Value, Some(DebugOperand::Value(value)));
                body.debug_records(inst).push(DebugRecord { kind, operand, ..record.clone() });
            }
        }
    }
}
