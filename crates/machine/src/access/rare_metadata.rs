//! Holds accesses to the metadata that few programs have (LangRef, "'invariant.group' Metadata", "'captures' Metadata",
//! "'noalias.addrspace' Metadata" and "'llvm.loop.parallel_accesses' Metadata").

use llvet_ir::{Block, Inst};
use llvet_memory::{Access, Breach, Consequence, Dependence, Mode, ObjectKind, Permission, Pointer, Slot, Trace};
use llvet_report::Problem;
use llvet_semantics::{Bits, Byte, State, Stop, Value};

use super::TypedAccess;
use crate::program::RareClaims;
use crate::state::{Engine, GroupValue, Machine};

impl<E: Engine> Machine<'_, E> {
    /// Gives one of the claims of an instruction of the newest frame, if it has any.
    #[inline]
    pub(crate) fn rare_claim<T>(&self, inst: Inst, pick: impl FnOnce(&RareClaims) -> T) -> Option<T> {
        self.program.has_rare_metadata.then(|| self.running_outline().annotations.rare.claims(inst).map(pick))?
    }

    /// Follows an edge of the newest frame into a block that rare metadata depends on.
    pub(crate) fn enter_watched_block(&mut self, source: Block, target: Block) {
        let outline = self.running_outline().clone();
        let (Some(entry), Some(extra)) = (outline.annotations.rare.entry(target), self.thread.existing_extra()) else {
            return;
        };
        for &pointer in &entry.group_pointers {
            extra.invariant_groups.remove(&pointer.into());
        }
        match (&entry.loop_blocks, extra.iteration_logs.get_mut(&target)) {
            (Some(blocks), Some(log)) if blocks.contains(&source) => log.next_iteration(),
            _ => drop(extra.iteration_logs.remove(&target)),
        }
    }

    /// Judges an access that memory has granted, if the running instruction makes it itself.
    #[cold]
    pub(super) fn check_rare_claims(&mut self, access: &Access, slot: Slot) -> Result<(), Stop> {
        if self.thread.top().is_host() {
            return Ok(());
        }
        let outline = self.running_outline().clone();
        let inst = outline.order[self.thread.top().position as usize];
        let Some(claims) = outline.annotations.rare.claims(inst) else { return Ok(()) };
        if let Some((excluded, space)) = claims.excluded_spaces.as_ref().zip(self.address_space_of(slot))
            && excluded.applies_to(32)
            && excluded.allows(&Bits::new(32, space.into()))
        {
            self.settle_all([Breach::of(access, slot, Problem::ExcludedAddressSpace(space))])?;
        }
        claims.parallel_loops.iter().try_for_each(|&header| self.check_parallel_access(access, slot, claims, header))
    }

    /// The address space that an object was made in.
    fn address_space_of(&self, slot: Slot) -> Option<u32> {
        let object = &self.memory.objects()[slot];
        match object.kind {
            ObjectKind::Global => Some(self.module[object.made.point.routine.global()].address_space),
            ObjectKind::Stack | ObjectKind::Heap(_) => {
                let (function, inst) = self.program.instruction_at(object.made.point)?;
                self.module.types.address_space(function[inst].ty)
            }
            _ => None,
        }
    }

    fn check_parallel_access(
        &mut self,
        access: &Access,
        slot: Slot,
        claims: &RareClaims,
        header: Block,
    ) -> Result<(), Stop> {
        let (object, point) = (&self.memory.objects()[slot], self.point());
        if !object.writable {
            return Ok(());
        }
        let is_own_local = object.kind.is_local() && object.made.point.routine == point.routine;
        let log = self.thread.extra().iteration_logs.entry(header).or_default();
        let Some(Dependence { mode, point }) = log.record(object.serial, access.addresses(), access.mode, point) else {
            return Ok(());
        };
        let consequence = match mode {
            // Clang marks the loop's counter and its temporaries too, and counts on their ending up in registers.
            _ if is_own_local && (claims.names_local_variable || access.writes()) => Consequence::MayBeReuse,
            // Rotating a loop moves a load into the iteration before.
            Mode::Read => Consequence::EarlierMayBeSpeculated,
            Mode::Write => Consequence::Undefined,
        };
        self.settle_all([Breach::of(access, slot, Problem::LoopCarried(mode))
            .with(consequence)
            .involving(Trace::at(point))])
    }

    /// Takes from a pointer that `inst` is about to store what its `!captures` does not allow.
    #[inline]
    pub(crate) fn restrict_stored_pointer(&mut self, inst: Inst, value: &mut Value) -> Result<(), Stop> {
        if let Some(kept @ (Permission::Nothing | Permission::Read)) = self.rare_claim(inst, |claims| claims.kept)
            && let Value::Scalar(scalar) = value
            && let Some(provenance) = scalar.provenance()
        {
            let key = self.memory.key_for_store(provenance.into(), kept, self.point());
            let key = key.map_err(|limit| self.end_at_limit(limit))?;
            scalar.state = State::Pointer(key.provenance().unwrap_or(provenance));
        }
        Ok(())
    }

    /// Compares the bytes that `inst` has just loaded or stored with those of its `!invariant.group`.
    #[inline]
    pub(crate) fn check_invariant_group(&mut self, inst: Inst, typed: TypedAccess, mode: Mode) -> Result<(), Stop> {
        let Some(group) = self.rare_claim(inst, |claims| claims.group_pointer).flatten() else { return Ok(()) };
        let length = self.sizes_of(typed.ty)?.stored;
        let Some((slot, bytes)) = self.bytes_at(typed.pointer, length) else { return Ok(()) };
        let (point, extra) = (self.point(), self.thread.extra());
        // `longjmp` can make a pointer again without entering its block.
        if !extra.jump_targets.is_empty() {
            return Ok(());
        }

        let known = extra.invariant_groups.entry(group).or_insert(GroupValue { bytes: Vec::new(), point });
        if !known.bytes.iter().any(Byte::is_defined) {
            known.point = point;
        }
        known.bytes.resize(known.bytes.len().max(bytes.len()), Byte::UNWRITTEN);
        // A byte that is not defined may stand for any value, so it agrees with all.
        let mut differs = false;
        for (old, new) in known.bytes.iter_mut().zip(bytes).filter(|(_, new)| new.is_defined()) {
            differs |= old.is_defined() && old.bits != new.bits;
            *old = new;
        }
        let (access, earlier) = (Access::bulk(mode, typed.pointer, length), Trace::at(known.point));
        self.settle_all(differs.then(|| Breach::of(&access, slot, Problem::InvariantGroup).involving(earlier)))
    }

    /// What a live object holds. This is no access.
    fn bytes_at(&mut self, pointer: Pointer, length: u64) -> Option<(Slot, Vec<Byte>)> {
        let (location, _) = self.memory.locate(pointer).filter(|&(_, room)| room >= length)?;
        let mut bytes = vec![Byte::UNWRITTEN; length as usize];
        self.memory.read(location, &mut bytes);
        Some((location.slot, bytes))
    }
}
