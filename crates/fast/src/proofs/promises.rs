//! Which of a call's promises the callee's [`Usage`] bears out.

use std::rc::Rc;

use llvet_ir::MemoryEffects;
use llvet_machine::engine::{CallPromises, Program};
use llvet_memory::{ArgumentPromises, Effects, Mode, Permission, Routine};

use super::roots::{ANY_PARAM, BARE, GLOBAL, Roots, UNKNOWN, param_bit};
use super::usage::{Deed, Usage, Usages};

struct Prover<'a, 'm> {
    usages: &'a mut Usages,
    program: &'a Program<'m>,
    callee: Routine,
    usage: &'a Usage,
    /// What the call promises as a whole.
    effects: Effects,
    /// The bit of each pointer argument. One that is variadic, or that the callee takes at another type, has none.
    arguments: Vec<Option<Roots>>,
}

/// Leaves only the promises that a run must check.
pub(super) fn excuse(usages: &mut Usages, program: &Program<'_>, callee: Routine, promises: &mut CallPromises) {
    let has_argument_promises = promises.arguments.iter().any(|(_, promises)| !promises.is_empty());
    if promises.effects == Effects::ANY && !has_argument_promises && promises.returned.is_none() {
        return;
    }
    let (usage, function) = (usages.of(program, callee), program.function(callee));
    let arguments = promises.arguments.iter().map(|&(index, _)| param_bit(program.module, function, index)).collect();
    let mut prover = Prover { usages, program, callee, usage: &usage, effects: promises.effects, arguments };

    for (index, promises) in &mut promises.arguments {
        if let Some(bit) = param_bit(program.module, function, *index) {
            prover.excuse_argument(*index, bit, promises);
        }
    }
    if prover.keeps_memory_effects() {
        promises.effects.memory = MemoryEffects::ANY;
    }
    promises.effects.nofree &= usage.frees;
    promises.returned.take_if(|index| usage.always_returns == Some(*index as u32));
}

/// If `noalias` is all that is left, and the callee touches memory only through its parameters, then only another of those
/// can be the second route to the same bytes. Gives the ones that could clash with the parameter at `index`.
pub(super) fn rival_arguments(
    usages: &mut Usages,
    program: &Program<'_>,
    callee: Routine,
    index: u32,
    promises: &ArgumentPromises,
) -> Option<Vec<u32>> {
    let (usage, function) = (usages.of(program, callee), program.function(callee));
    let bit_of = |index| param_bit(program.module, function, index);
    let (own, touched) = (bit_of(index)?, usage.read | usage.written);
    // A copy that was kept is loaded as an unknown pointer, so it counts here too.
    if promises.has_more_than_noalias()
        || touched & (GLOBAL | UNKNOWN) != 0
        || usages.may_do(program, callee, Deed::Synchronising)
    {
        return None;
    }
    let rivals = !own & if usage.written & own != 0 { touched } else { usage.written };
    Some(
        (0..function.params.len() as u32).filter(|&other| bit_of(other).is_some_and(|bit| bit & rivals != 0)).collect(),
    )
}

impl Prover<'_, '_> {
    fn excuse_argument(&mut self, index: u32, bit: Roots, promises: &mut ArgumentPromises) {
        let usage = self.usage;
        // Anything may be done with a copy that was kept.
        let reads = (usage.read | usage.kept_for_reading) & bit != 0;
        let writes = (usage.written | usage.kept_for_writing) & bit != 0;

        promises.noalias = promises.noalias && (reads || writes) && !self.cannot_be_aliased(bit);
        promises.readonly &= writes;
        promises.readnone &= reads || writes;
        promises.writeonly &= reads;
        promises.nofree &= writes && usage.frees;
        // Another thread could free the object. Unless this one synchronises, that may as well happen after the call.
        promises.nofreeobj =
            promises.nofreeobj && (usage.frees || self.usages.may_do(self.program, self.callee, Deed::Synchronising));

        let leaves_bytes = writes || promises.implicitly_written > 0;
        // A run that goes on past UB lets an exception through `nounwind`.
        let may_unwind = !self.program.header_contract(self.callee).nounwind || self.program.options.may_pass_over();
        promises.dead_on_return.take_if(|_| !leaves_bytes);
        promises.dead_on_unwind &= leaves_bytes && may_unwind;

        let at_entry = usage.written_at_entry.get(&index).map_or(&[][..], Vec::as_slice);
        let is_open = |&(start, end): &(i64, i64)| !at_entry.iter().any(|it| it.start <= start && end <= it.end);
        let open = promises.initializes.take().map(|ranges| ranges.iter().copied().filter(is_open).collect());
        promises.initializes = open.filter(|open: &Rc<[_]>| !open.is_empty());
        self.excuse_captures(bit, promises);
    }

    fn excuse_captures(&self, bit: Roots, promises: &mut ArgumentPromises) {
        let has = |roots: Roots| roots & bit != 0;
        let usage = self.usage;
        let kept = match (has(usage.kept_for_writing), has(usage.kept_for_reading)) {
            (true, _) => Permission::Full,
            (false, true) => Permission::Read,
            (false, false) => Permission::Nothing,
        };
        // A copy that was kept may be loaded again and returned, with no more permission than it was kept with.
        let returned = if has(usage.returned) { Permission::Full } else { kept };
        if kept <= promises.kept && returned <= promises.returned {
            (promises.kept, promises.returned) = (Permission::Full, Permission::Full);
        } else if returned == Permission::Nothing {
            promises.returned = promises.kept;
        }
    }

    /// Breaking `noalias` takes two routes to the same bytes, and a write by one of them.
    fn cannot_be_aliased(&mut self, bit: Roots) -> bool {
        let (usage, effects) = (self.usage, self.effects);
        // A pointer without provenance is on neither route.
        let (touched, written) = ((usage.read | usage.written) & !BARE, usage.written & !BARE);
        let never_writes = written == 0 || !effects.allows(Mode::Write, None);
        let promises_one_route = effects.elsewhere() == llvet_ir::Access::None && self.arguments.len() == 1;
        let has_one_route = touched & !bit == 0 || promises_one_route;
        // Another thread could take the second route. Unless this one synchronises, that is a race instead.
        (never_writes || has_one_route) && !self.usages.may_do(self.program, self.callee, Deed::Synchronising)
    }

    fn keeps_memory_effects(&mut self) -> bool {
        let (usage, effects) = (self.usage, self.effects);
        let may_load_argument = usage.kept_for_reading & ANY_PARAM != 0 || self.arguments.contains(&None);
        let argument_roots = ANY_PARAM | if may_load_argument { GLOBAL | UNKNOWN } else { 0 };
        let keeps = |mode| {
            let touched = usage.touched(mode);
            (touched & argument_roots == 0 || effects.allows(mode, Some(true)))
                && (touched & (GLOBAL | UNKNOWN) == 0 || effects.allows(mode, Some(false)))
                && (effects.allows(mode, None)
                    || !self.usages.may_do(self.program, self.callee, Deed::BareAccess(mode)))
        };
        (!usage.does_input_output || effects.allows_input_output()) && [Mode::Read, Mode::Write].into_iter().all(keeps)
    }
}
