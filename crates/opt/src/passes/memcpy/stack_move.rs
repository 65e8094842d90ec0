//! Stack-move: two slots that one copy joins become one, if after the copy neither is written while the other is used.
//!
//! Neither address may escape, so nothing can tell that they are now equal.

use llvet_ir::{Access, Inst, InstKind, Value};
use rustc_hash::FxHashSet;

use super::{Copy, CopyOptimizer};

impl CopyOptimizer<'_, '_> {
    pub(super) fn move_on_stack(&mut self, copy: Copy) -> Option<()> {
        let body = &*self.body;
        let accesses = |slot| self.is_whole_slot(slot, copy.size).then(|| body.accesses(slot)).flatten();
        let (of_source, of_target) = (accesses(copy.source)?, accesses(copy.target)?);
        let block = body.block_of(copy.inst);
        let (rest, reached) = (FxHashSet::from_iter(body.onwards(copy.inst).skip(1)), self.flow.reachable_from(block));
        let is_later = |inst: &Inst| rest.contains(inst) || reached.contains(body.block_of(*inst));
        let follows = |&inst: &Inst| match body.block_of(inst) {
            same if same == block => inst == copy.inst || rest.contains(&inst),
            other => self.flow.dominators.dominates(block, other),
        };
        let precedes = |inst: &Inst| !is_later(inst) && self.flow.dominators.dominates(body.block_of(*inst), block);
        let is_access = |inst: &&Inst| !body.is_lifetime_marker(**inst);
        // Passing a slot counts as using it even if the callee may not: the argument could be `noalias`.
        let later_access = |all: &[Inst], slot: Value| {
            let later = all.iter().filter(is_access).filter(|inst| is_later(inst));
            later
                .map(|&inst| Access::Read.union(self.access(inst, body.place(slot, None))))
                .fold(Access::None, Access::union)
        };
        let (source, target) = (later_access(&of_source, copy.source), later_access(&of_target, copy.target));
        let is_sound = of_target.iter().filter(is_access).all(follows)
            && of_target.iter().filter(|&&inst| self.starts_lifetime(inst)).all(|inst| !is_later(inst))
            && of_source.iter().filter(|&&inst| self.starts_lifetime(inst)).all(precedes)
            && !(source.writes() && target.reads() || target.writes() && source.reads())
            && !body.has_statepoints();
        is_sound.then(|| self.merge(copy, of_source, of_target))?
    }

    /// The source lives on, from where it started until the function returns.
    fn merge(&mut self, copy: Copy, of_source: Vec<Inst>, of_target: Vec<Inst>) -> Option<()> {
        let (source, target) = (copy.source.as_inst()?, copy.target.as_inst()?);
        let strictest = self.body.alignment(copy.source, |_| 0).max(self.body.alignment(copy.target, |_| 0));
        let kept: Vec<Inst> = of_source.iter().copied().filter(|&inst| self.starts_lifetime(inst)).collect();
        self.body.erase(copy.inst);
        for inst in of_source.into_iter().chain(of_target).filter(|inst| !kept.contains(inst) && *inst != copy.inst) {
            if self.body.is_lifetime_marker(inst) { self.body.erase(inst) } else { self.body.drop_alias_metadata(inst) }
        }
        self.body.edit(source, |data| {
            if let InstKind::Alloca { align, .. } = &mut data.kind {
                *align = Some(strictest);
            }
        });
        if self.body.before(source).any(|inst| inst == target) {
            self.body.move_before(source, target);
        }
        self.body.replace(target, source.into());
        Some(())
    }
}
