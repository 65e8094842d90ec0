//! A load of the target's has no UB if the source makes it too while the same objects are alive, or if it stays
//! inside an object that is known to exist.

use llvet_semantics::decoded::ValueContract;

use super::Matcher;
use crate::Side;
use crate::lockstep::memory::Origin;
use crate::lockstep::paths::Paths;
use crate::lockstep::prover::Effort;
use crate::lockstep::steps::{Claim, Load, Property};
use crate::lockstep::subjects::promises_memory;

/// How hard to try how many of the likeliest loads, in turn.
const SEARCH: [(Effort, usize); 7] = [
    (Effort::Structure, usize::MAX),
    (Effort::Differences, 2),
    (Effort::Nearby, 1),
    (Effort::Thorough, 1),
    (Effort::Differences, usize::MAX),
    (Effort::Nearby, 8),
    (Effort::Thorough, 4),
];

impl Matcher<'_, '_, '_> {
    pub(super) fn match_load(&mut self, load: &Load, paths: Paths) -> bool {
        let (source, graph) = (self.prover.source, &mut self.prover.graph);
        let (ty, epoch, place) = (graph[load.result].ty, graph.epoch(load.memory), graph.place(load.pointer));
        let (access, mut candidates) = (self.prover.subjects.access(Side::Target, load.inst), Vec::new());
        // What these promise holds of one value at one time.
        let (module, function) = self.prover.subjects.of(Side::Target);
        let is_pinned = access.invariant_group
            || promises_memory(&ValueContract::of_metadata(module, &function[load.inst].attachments));
        for (made, old) in &source.loads {
            if graph[old.result].ty.common != ty.common {
                continue;
            }
            let (memories, other) = (
                if is_pinned { [load.memory, old.memory] } else { [epoch, graph.epoch(old.memory)] },
                graph.place(old.pointer),
            );
            let agree = graph.agree(memories[0], memories[1]);
            let distance =
                (other != place, other.root != place.root, self.matched_loads.contains(&old.inst), *made != paths);
            candidates.extend((agree != Paths::NONE).then(|| (distance, *made & agree, old)));
        }
        candidates.sort_by_key(|&(distance, ..)| distance);
        let (mut left, mut options) = (paths, Vec::new());
        for (effort, count) in SEARCH {
            for &(_, made, old) in candidates.iter().take(count) {
                let shared = left & made;
                if self.prover.is_possible(shared)
                    && self.prover.refines(load.pointer, old.pointer, shared, effort)
                    && self.stands_for(load.inst, old.inst)
                    && self.is_aligned([load.inst, old.inst], old.pointer, shared, effort)
                {
                    let memory = self.prover.graph.memory_for(old.pointer, &access, [source.start, load.memory]);
                    let value = self.prover.graph.read(memory, old.pointer, ty);
                    options.push((shared, if access.invariant_group { old.result } else { value }));
                    left = left.without(shared);
                    self.matched_loads.insert(old.inst);
                }
            }
            if self.prover.is_possible(left) && self.is_always_safe(load, left, effort) {
                options.push((left, self.prover.graph.read(load.memory, load.pointer, ty)));
                left = Paths::NONE;
            }
        }
        options.dedup_by(|later, earlier| {
            later.1 == earlier.1 && {
                earlier.0 |= later.0;
                true
            }
        });
        self.bind_choice(load.result, options);
        self.establish(&Claim::Impossible, left)
    }

    fn is_always_safe(&mut self, load: &Load, paths: Paths, effort: Effort) -> bool {
        let (subjects, graph) = (self.prover.subjects, &mut self.prover.graph);
        let (place, epoch) = (graph.place(load.pointer), graph.epoch(load.memory));
        let (size, start) = (graph.layout.sizes.get(&graph[load.result].ty.common), place.fixed_offset());
        let end = size.zip(start).and_then(|(&size, start)| u64::try_from(start).ok()?.checked_add(size));
        let Some(object) = graph.object(place.root).filter(|object| end.is_some_and(|end| end <= object.size)) else {
            return false;
        };
        let contract = subjects.contract(Side::Source);
        let is_readable = match object.origin {
            Origin::Local { .. } | Origin::Global { is_constant: true } => true,
            Origin::Global { .. } => subjects.may_read_anything(),
            Origin::Argument { .. } => {
                let is_alive =
                    contract.function.nofree && contract.function.nosync || epoch == self.prover.source.start;
                is_alive && subjects.may_read_anything()
            }
        };
        let needs = [Property::Defined, Property::Aligned(subjects.alignment(Side::Target, load.inst))];
        let is_there = Claim::That(place.root, Property::NotZero);
        is_readable
            && !subjects.has_promises(Side::Target, load.inst)
            && (!object.may_be_null || self.prover.proves(&is_there, paths, effort))
            && needs.into_iter().all(|property| self.prover.proves(&Claim::That(load.pointer, property), paths, effort))
    }
}
