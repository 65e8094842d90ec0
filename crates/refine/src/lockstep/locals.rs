//! The static allocas of a function. One that is only loaded and stored in fixed pieces is no memory at all: each piece
//! is a *slot*, which holds a value as a register does.

use std::collections::BTreeMap;

use llvet_ir::{Block, Captures, Function, Inst, InstKind, Module, Type, Value};
use llvet_semantics::decoded::{
    AccessContract, Contract, Effect, GepOffset, Intrinsic, MemoryOperation, ValueContract, alloca_align, gep_offsets,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::subjects::promises_memory;
use crate::Side;

/// An alloca that stays in memory.
#[derive(Clone, Copy)]
pub struct Local {
    pub size: u64,
    pub align: u64,
    /// Whether it is dead until a `llvm.lifetime.start`.
    pub starts_dead: bool,
    /// Whether every pointer to it is computed from it by `getelementptr` alone.
    pub is_confined: bool,
}

/// What an instruction has to do with a static alloca.
#[derive(Clone)]
pub enum Role {
    Makes(Local),
    /// It loads or stores this slot.
    Accesses(usize),
    /// It makes these slots undef.
    Clears(Vec<usize>),
    /// It only computes the address of a slot.
    Addresses,
}

#[derive(Default)]
pub struct Locals {
    pub slots: Vec<Type>,
    pub roles: FxHashMap<Inst, Role>,
}

/// All that is done with one alloca.
#[derive(Default)]
struct Uses {
    steps: Vec<Inst>,
    /// Each with its offset.
    accesses: Vec<(Inst, u64, MemoryOperation)>,
    /// Each with whether it is a start.
    markers: FxHashMap<Inst, bool>,
    needs_memory: bool,
    escapes: bool,
}

struct Survey<'m> {
    module: &'m Module,
    function: &'m Function,
    side: Side,
    users: FxHashMap<Inst, Vec<Inst>>,
}

impl Locals {
    pub fn of(module: &Module, function: &Function, side: Side) -> Self {
        let mut survey = Survey { module, function, side, users: FxHashMap::default() };
        for inst in function.layout.insts() {
            for used in function[inst].kind.operands().into_iter().filter_map(Value::as_inst) {
                survey.users.entry(used).or_default().push(inst);
            }
        }
        let mut locals = Self::default();
        // One that comes after a `llvm.stacksave` may be freed before the function returns.
        let is_save = |inst: &Inst| {
            let intrinsic = function[*inst].kind.as_call().and_then(|call| Intrinsic::called_by(module, call));
            intrinsic == Some(Intrinsic::Effect(Effect::StackSave))
        };
        let entry = function.layout.entry().into_iter().flat_map(|entry| function.layout.block_insts(entry));
        for inst in entry.take_while(|inst| !is_save(inst)) {
            let Some((size, align)) = survey.measure(inst) else { continue };
            let uses = survey.uses(inst, size);
            let starts_dead = uses.markers.values().any(|&starts| starts);
            let local = Local { size, align, starts_dead, is_confined: !uses.escapes };
            match survey.pieces(&uses, local) {
                Some(pieces) => locals.add_slots(&uses, &pieces),
                None => drop(locals.roles.insert(inst, Role::Makes(local))),
            }
        }
        locals
    }

    fn add_slots(&mut self, uses: &Uses, pieces: &BTreeMap<u64, Type>) {
        let slots: FxHashMap<u64, usize> = pieces.keys().copied().zip(self.slots.len()..).collect();
        self.slots.extend(pieces.values());
        self.roles.extend(uses.steps.iter().map(|&inst| (inst, Role::Addresses)));
        self.roles.extend(uses.accesses.iter().map(|(inst, offset, _)| (*inst, Role::Accesses(slots[offset]))));
        self.roles.extend(uses.markers.keys().map(|&inst| (inst, Role::Clears(slots.values().copied().collect()))));
    }
}

impl Survey<'_> {
    /// The size and the alignment of an ordinary alloca whose size is fixed.
    fn measure(&self, inst: Inst) -> Option<(u64, u64)> {
        let InstKind::Alloca { allocated, count, align, inalloca: false, swifterror: false } = self.function[inst].kind
        else {
            return None;
        };
        let count = count.map_or(Some(1), |count| self.module.as_signed(count.as_constant()?))?;
        let each = self.module.layout_of(allocated).filter(|layout| !layout.scalable)?.size;
        let space = self.module.types.address_space(self.function[inst].ty)?;
        let size = each.checked_mul(count.try_into().ok()?)?;
        let fits = size.checked_shr(self.module.data_layout().pointer(space).index_bits - 1).unwrap_or(0) == 0;
        fits.then(|| (size, alloca_align(self.module, allocated, align).bytes()))
    }

    fn uses(&self, alloca: Inst, size: u64) -> Uses {
        let (mut uses, mut pending) = (Uses::default(), vec![(alloca, Some(0))]);
        while let Some((pointer, offset)) = pending.pop() {
            uses.steps.push(pointer);
            uses.needs_memory |= offset.is_none();
            let value = Value::Inst(pointer);
            for &user in self.users.get(&pointer).into_iter().flatten() {
                let access = MemoryOperation::of(self.module, self.function, user);
                match &self.function[user].kind {
                    InstKind::Gep { source, indices, .. }
                        if self.module.types.lanes(self.function[user].ty).is_none() =>
                    {
                        let steps = gep_offsets(self.module, *source, indices.iter().copied());
                        let forward = |total: u64, step| match step {
                            GepOffset::Fixed(more) => total.checked_add(more.try_into().ok()?),
                            GepOffset::Scaled { .. } => None,
                        };
                        let end =
                            offset.zip(steps).and_then(|(start, steps)| steps.into_iter().try_fold(start, forward));
                        pending.push((user, end.filter(|&end| end <= size)));
                    }
                    InstKind::Store { value: stored, .. } if *stored == value => uses.escapes = true,
                    InstKind::Load { .. } | InstKind::Store { .. } if let Some(access) = access => {
                        uses.needs_memory |= access.volatile || access.atomic.is_some();
                        uses.accesses.push((user, offset.unwrap_or(0), access));
                    }
                    InstKind::Call { .. } => self.note_call(user, value, pointer == alloca, &mut uses),
                    _ => uses.escapes = true,
                }
            }
        }
        uses
    }

    fn note_call(&self, inst: Inst, pointer: Value, is_whole: bool, uses: &mut Uses) {
        let (module, data) = (self.module, &self.function[inst]);
        let call = data.kind.as_call().expect("it is a call");
        let effect = Intrinsic::called_by(module, call).and_then(Intrinsic::as_effect);
        let callee = module.direct_callee(call).filter(|&callee| !module.is_intrinsic(callee));
        let callee = callee.and_then(|callee| module.function(callee)).filter(|callee| callee.ty == call.ty);
        let declared = callee.map(|callee| Contract::of_function(module, callee)).unwrap_or_default();
        let contract = declared.at_call(module, data, call);
        let mut passed = call.args.iter().zip(&contract.params).filter(|(arg, _)| **arg == pointer).map(|(_, it)| it);
        match effect {
            _ if !call.bundles.is_empty() || call.callee == pointer => uses.escapes = true,
            Some(marker @ (Effect::LifetimeStart | Effect::LifetimeEnd)) => {
                uses.markers.insert(inst, marker == Effect::LifetimeStart);
                let promises = passed.any(|it| it.value.align.is_some() || it.value.requires_defined());
                uses.needs_memory |= !is_whole || promises || contract.function.noreturn;
            }
            Some(Effect::MemCopy(_) | Effect::MemMove(_) | Effect::MemSet(_)) => uses.needs_memory = true,
            _ => {
                uses.needs_memory = true;
                uses.escapes |= passed.any(|it| it.pointer.captures != Captures::NONE || it.returned);
            }
        }
    }

    /// The type at each offset, if every access is to one whole piece and has no UB.
    fn pieces(&self, uses: &Uses, local: Local) -> Option<BTreeMap<u64, Type>> {
        if uses.needs_memory || uses.escapes || self.is_accessed_dead(uses, local.starts_dead) {
            return None;
        }
        let (mut pieces, mut tags) = (BTreeMap::new(), FxHashMap::default());
        for &(inst, offset, access) in &uses.accesses {
            let align = access.align.bytes();
            let mut promises = AccessContract::of(self.module, &self.function[inst].attachments);
            let value = ValueContract::of_metadata(self.module, &self.function[inst].attachments);
            // The target's metadata must be plainly true.
            let tags_agree =
                promises.tbaa.take().is_none_or(|it| !it.is_constant && *tags.entry(offset).or_insert(it) == it);
            if *pieces.entry(offset).or_insert(access.ty) != access.ty
                || align > local.align
                || !offset.is_multiple_of(align)
                || self.side == Side::Target && !(tags_agree && promises.is_empty() && !promises_memory(&value))
            {
                return None;
            }
        }
        let mut end = 0;
        for (&offset, &ty) in &pieces {
            let size = self.module.layout_of(ty).filter(|layout| !layout.scalable && offset >= end)?.store_size;
            end = offset.checked_add(size)?;
        }
        (end <= local.size).then_some(pieces)
    }

    /// Whether some path has an access after an end of the lifetime and before the next start.
    fn is_accessed_dead(&self, uses: &Uses, starts_dead: bool) -> bool {
        let layout = &self.function.layout;
        let accesses: FxHashSet<Inst> = uses.accesses.iter().map(|&(inst, ..)| inst).collect();
        let marked = uses.markers.keys().filter_map(|&marker| Some((layout.inst_block(marker)?, false)));
        let mut pending: Vec<(Block, bool)> = marked.chain(layout.entry().zip(starts_dead.then_some(true))).collect();
        let mut seen = FxHashSet::default();
        while let Some(start @ (block, mut is_dead)) = pending.pop() {
            if !seen.insert(start) {
                continue;
            }
            for inst in layout.block_insts(block) {
                is_dead = uses.markers.get(&inst).map_or(is_dead, |&starts| !starts);
                if is_dead && accesses.contains(&inst) {
                    return true;
                }
                let next = self.function[inst].kind.successors().into_iter().filter(|_| is_dead);
                pending.extend(next.map(|block| (block, true)));
            }
        }
        false
    }
}
