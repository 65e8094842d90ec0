//! Spreads facts along the edges between operations.
//!
//! The head of a loop *presumes* what each turn makes true of the registers that the next one reads. So the checks of
//! what the loop does not change are made once, on the way in.

use llvet_fast::tier::{Flow, Meaning};
use rustc_hash::FxHashMap;

use super::facts::{Fact, Facts, Learner};
use super::uses::{Set, read, tested_by_flow, written};
use super::{Plan, edges};

impl Plan<'_> {
    pub(super) fn facts_after(&self, pc: u32, meaning: &Meaning, before: Facts) -> Facts {
        let (mut learner, site) = (Learner { tracked: &self.tracked, facts: before }, self.site(pc));
        if let Flow::Call(_) = meaning.flow {
            return Facts::default();
        } else if self.rejoins(pc) || site.gives_up() {
            meaning.actions.iter().for_each(|action| learner.forget_results(action));
        } else {
            meaning.actions.iter().for_each(|action| learner.learn(action, site.detours.second_try));
            learner.note_defined(tested_by_flow(&meaning.flow));
        }
        learner.facts
    }

    pub(super) fn find_facts(&mut self) {
        self.spread(&FxHashMap::default());
        let (live, mut presumed) = (self.live_registers(), FxHashMap::<u32, Facts>::default());
        for (pc, meaning) in self.compiled() {
            for edge in edges(pc, &meaning.flow).into_iter().filter(|edge| edge.steps > 0 && self.has(edge.target)) {
                let mut after = self.facts_after(pc, meaning, self.facts_before(pc));
                let is_dead = |&(index, _): &(usize, _)| live[self.index(edge.target)] >> index & 1 == 0;
                after.0.iter_mut().enumerate().filter(is_dead).for_each(|(_, fact)| *fact = Fact::default());
                presumed.entry(edge.target).and_modify(|known| *known = known.zip(&after, Fact::meet)).or_insert(after);
            }
        }
        if !presumed.is_empty() {
            self.spread(&presumed);
        }
    }

    /// Works out the facts before each operation. A forward edge to a head checks what that presumes.
    fn spread(&mut self, presumed: &FxHashMap<u32, Facts>) {
        self.facts = vec![None; self.meanings.len()];
        let mut pending = std::collections::BTreeSet::new();
        let presuming = |pc, facts: Facts| presumed.get(&pc).map_or(facts, |more| facts.zip(more, Fact::join));
        let is_unseen = |plan: &Self, pc| plan.has(pc) && plan.facts[plan.index(pc)].is_none();
        for head in self.heads.clone() {
            // A head that no code above it leads to is reached by its entry.
            if is_unseen(self, head) && self.narrow(head, presuming(head, Facts::default())) {
                pending.insert(head);
            }
            while let Some(pc) = pending.pop_first() {
                let meaning = self.meaning(pc).expect("only compiled operations have facts");
                let after = self.facts_after(pc, meaning, self.facts_before(pc));
                for edge in edges(pc, &meaning.flow) {
                    let facts = if edge.steps > 0 { after } else { presuming(edge.target, after) };
                    pending.extend((self.has(edge.target) && self.narrow(edge.target, facts)).then_some(edge.target));
                }
            }
        }
    }

    /// Says whether that has changed what is known before the operation.
    fn narrow(&mut self, pc: u32, incoming: Facts) -> bool {
        let is_bare = pc == self.function.first || self.site(pc).is_refused();
        let (index, incoming) = (self.index(pc), if is_bare { Facts::default() } else { incoming });
        let known = self.facts[index].as_deref().copied();
        let facts = known.map_or(incoming, |known| known.zip(&incoming, Fact::meet));
        self.facts[index] = Some(Box::new(facts));
        known != Some(facts)
    }

    /// Before each operation, the registers that may be read before they are written.
    fn live_registers(&self) -> Vec<Set> {
        let describe = |(pc, meaning): (u32, &Meaning)| {
            let next: Vec<_> = edges(pc, &meaning.flow).iter().map(|edge| self.index(edge.target)).collect();
            let written = self.tracked.set_of(meaning.actions.iter().flat_map(written));
            // No fact outlasts a call.
            let kept = if let Flow::Call(_) = meaning.flow { 0 } else { !written };
            (self.index(pc), self.tracked.set_of(read(meaning)), kept, next)
        };
        let operations: Vec<_> = self.compiled().map(describe).collect();
        let (mut live, mut has_changed) = (vec![0; self.meanings.len()], true);
        while std::mem::take(&mut has_changed) {
            for (index, read, kept, next) in operations.iter().rev() {
                let now = read | kept & next.iter().fold(0, |all, &next| all | live[next]);
                has_changed |= std::mem::replace(&mut live[*index], now) != now;
            }
        }
        live
    }
}
