//! Accesses that `!alias.scope` and `!noalias` set apart.
//!
//! The history belongs to one frame. A scope's part of it ends each time that its `llvm.experimental.noalias.scope.decl`
//! runs; a scope without a declaration holds within one run of one block.

use llvet_ir::Block;
use llvet_semantics::{Rule, Stop};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::{AliasClass, AliasScopes};
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Slot};
use crate::trace::{Point, Trace};

/// Of a longer copy, only the start is compared.
const LONGEST_TRACKED: u64 = 1024;

#[derive(Clone, Copy, Debug)]
struct Past {
    time: u64,
    /// The low bits of the object's serial, since addresses are reused.
    object: u32,
    position: u32,
    class: AliasClass,
    /// The bytes of the aligned word that it covered.
    mask: u8,
    wrote: bool,
}

#[derive(Debug, Default)]
pub(crate) struct ScopeHistory {
    by_word: FxHashMap<u64, SmallVec<[Past; 2]>>,
    time: u64,
    /// When each scope was last declared.
    declared: FxHashMap<u32, u64>,
    /// The last access's place, and when that run of its block began.
    last: Option<(Block, u32)>,
    block_entered: u64,
}

impl ScopeHistory {
    /// Whether `own`'s scopes in some domain are all among `foreign`'s `!noalias`, and have been so since `time`.
    fn sets_apart(&self, scopes: &AliasScopes, own: AliasClass, foreign: AliasClass, time: u64) -> bool {
        let began = |&scope: &u32| match self.declared.get(&scope) {
            Some(&declared) => declared,
            None if scopes.is_declared(scope) => u64::MAX,
            None => self.block_entered,
        };
        scopes.separating(own, foreign).any(|domain| domain.iter().all(|scope| began(scope) <= time))
    }
}

impl<E: Engine> Machine<'_, E> {
    /// `llvm.experimental.noalias.scope.decl`.
    pub fn declare_alias_scope(&mut self, scope: u32) {
        let history = self.thread.extra().history.get_or_insert_default();
        history.time += 1;
        history.declared.insert(scope, history.time);
    }

    pub(super) fn check_alias_scopes(&mut self, access: Access, slot: Slot, class: AliasClass) -> Result<(), Stop> {
        let object = &self.objects[slot];
        if !object.writable {
            return Ok(());
        }
        let Point { routine, position } = self.thread.top().point();
        let facts = self.facts[routine.index()].as_deref().expect("it is running");
        let (scopes, block) = (&facts.annotations.scopes, facts.block_of[position as usize]);
        let history = self.thread.extra().history.get_or_insert_default();
        history.time += 1;
        // The read and the write of one copy share a position, and say nothing about each other.
        if history.last.replace((block, position)).is_none_or(|last| last.0 != block || last.1 >= position) {
            history.block_entered = history.time;
        }

        let (writes, start) = (access.writes(), access.pointer.address);
        let end = start + access.length.min(LONGEST_TRACKED);
        let mut conflict = None;
        for word in start / 8..end.div_ceil(8) {
            let mask = (0xff << start.saturating_sub(word * 8)) & (0xff >> (word * 8 + 8).saturating_sub(end));
            let now = Past { time: history.time, object: object.serial as u32, position, class, mask, wrote: writes };
            for past in history.by_word.get(&word).into_iter().flatten() {
                if past.mask & mask != 0
                    && (writes || past.wrote)
                    && past.object == now.object
                    && past.position != position
                {
                    // A read under `!noalias` may have been speculated; any other conflict is certain.
                    let now_foreign = history.sets_apart(scopes, past.class, class, past.time);
                    let past_foreign = history.sets_apart(scopes, class, past.class, past.time);
                    let doubtful = (now_foreign && !writes) || (past_foreign && !past.wrote);
                    if (now_foreign || past_foreign) && conflict.is_none_or(|(_, was_doubtful)| was_doubtful) {
                        conflict = Some((*past, doubtful));
                    }
                }
            }
            let pasts = history.by_word.entry(word).or_default();
            pasts.retain(|past| {
                past.object == now.object && !(past.class == class && past.wrote <= writes && past.mask & !mask == 0)
            });
            pasts.push(now);
        }
        conflict.map_or(Ok(()), |(past, doubtful)| self.alias_scope_breach(access, slot, past, doubtful))
    }

    #[cold]
    fn alias_scope_breach(&mut self, access: Access, slot: Slot, past: Past, doubtful: bool) -> Result<(), Stop> {
        let only_warns = doubtful && access.writes() && !self.options.strict;
        if only_warns && !self.would_warn(Rule::AliasScope) {
            return Ok(());
        }
        let earlier = if past.wrote { "write" } else { "read" };
        let message = format!(
            "{} overlaps an earlier {earlier} that alias scopes set apart from it",
            self.describe_access(access, slot)
        );
        let point = Point { position: past.position, ..self.point() };
        let remarks =
            vec![self.remark(Trace::at(point), format!("the earlier {earlier}, with the other half of the promise"))];
        match (only_warns, doubtful) {
            (true, _) => self.warning(Rule::AliasScope, message, remarks),
            (false, true) => self.breach_unless_speculated(access, Rule::AliasScope, message, remarks),
            (false, false) => self.breach(Rule::AliasScope, message, remarks),
        }
    }
}
