//! Works out where a function's code can be entered, and what is known before each operation.
//!
//! A *head* is an operation that control reaches in more than one way. Nothing is in the processor's registers there, so
//! each is an entry too. All others follow just one operation, and may use what that has loaded or checked.

mod facts;

use llvet_fast::tier::{Action, Computation, Flow, Function, Meaning, Reg, Site};
use smallvec::{SmallVec, smallvec};

use self::facts::Tracked;
pub(crate) use self::facts::{Assumption, Fact, Facts};

pub(crate) struct Plan<'a> {
    pub function: &'a Function,
    /// By rising `pc`. The first is the function's start, even if that is not compiled.
    pub heads: Vec<u32>,
    /// These two are by `pc`, from the function's first on.
    meanings: Vec<Option<Meaning>>,
    facts: Vec<Option<Facts>>,
    tracked: Tracked,
}

/// Where an operation may go on in its own frame.
fn successors(pc: u32, flow: &Flow) -> SmallVec<[u32; 2]> {
    match flow {
        Flow::Next(next) => smallvec![*next],
        Flow::Jump(edge) => smallvec![edge.target],
        Flow::Branch(_, edge) => smallvec![edge.target, pc + 1],
        Flow::Switch { cases, default, .. } => {
            let mut edges: Vec<_> = cases.iter().map(|&(_, edge)| edge).chain([*default]).collect();
            edges.sort_unstable_by_key(|edge| (edge.target, edge.steps));
            edges.dedup();
            edges.iter().map(|edge| edge.target).collect()
        }
        Flow::Call(_) => smallvec![pc + 1],
        Flow::Return { .. } | Flow::HandBack | Flow::GiveUp => smallvec![],
    }
}

/// Has an operation performed if it has a computation for which there is no code.
fn within_reach(meaning: &Meaning, can_compute: impl Fn(&Computation) -> bool) -> Meaning {
    if meaning.actions.iter().all(|action| !matches!(action, Action::Compute(it) if !can_compute(it))) {
        return meaning.clone();
    }
    let written = || meaning.actions.iter().flat_map(facts::written).map(u32::from);
    let writes = Some(written().min().unwrap_or(0)..written().max().map_or(0, |last| last + 2));
    Meaning { actions: smallvec![Action::Perform { writes }], flow: meaning.flow.clone() }
}

impl<'a> Plan<'a> {
    pub fn new(function: &'a Function, can_compute: impl Fn(&Computation) -> bool) -> Self {
        let meanings = function.operations.iter().map(|(_, it)| Some(within_reach(it.as_ref()?, &can_compute)));
        let meanings: Vec<_> = meanings.collect();
        let runs = function.operations.iter().map(|(site, _)| site.runs);
        let tracked = Tracked::most_used(meanings.iter().zip(runs).filter_map(|(it, runs)| Some((it.as_ref()?, runs))));
        let mut plan = Self { function, heads: Vec::new(), meanings, facts: Vec::new(), tracked };
        let roots = plan.find_heads();
        plan.find_facts(&roots);
        plan
    }

    fn index(&self, pc: u32) -> usize {
        (pc - self.function.first) as usize
    }

    fn compiled(&self) -> impl Iterator<Item = (u32, &Meaning)> {
        (self.function.first..).zip(&self.meanings).filter_map(|(pc, meaning)| Some((pc, meaning.as_ref()?)))
    }

    /// `None` unless the operation is compiled.
    pub fn meaning(&self, pc: u32) -> Option<&Meaning> {
        self.meanings.get(self.index(pc))?.as_ref()
    }

    pub fn has(&self, pc: u32) -> bool {
        self.meaning(pc).is_some()
    }

    pub fn site(&self, pc: u32) -> &Site {
        &self.function.operations[self.index(pc)].0
    }

    /// What is known of a register's tag before the operation at `pc`.
    pub fn fact(&self, pc: u32, register: Reg) -> Option<Fact> {
        self.facts[self.index(pc)]?.of(self.tracked.index(register)?)
    }

    /// What must be checked on entering at a head.
    pub fn assumptions(&self, pc: u32) -> impl Iterator<Item = Assumption> {
        let known = move |register| Some(Assumption { register, fact: self.fact(pc, register)? });
        self.tracked.registers().filter_map(known)
    }

    /// Whether a failed guard has the loop do the operation, and then goes on in compiled code.
    pub fn rejoins(&self, pc: u32) -> bool {
        let (site, Some(Meaning { actions, flow: Flow::Next(_) })) = (self.site(pc), self.meaning(pc)) else {
            return false;
        };
        match actions[..] {
            [Action::Perform { .. }] => false,
            [Action::Load(_) | Action::Store(_)] => site.is_retried(),
            _ => site.is_retried() || site.detours.second_try,
        }
    }

    /// Gives those at which nothing may be assumed.
    fn find_heads(&mut self) -> Vec<u32> {
        let (mut arrivals, mut roots) = (vec![0u32; self.meanings.len()], vec![self.function.first]);
        let mut heads = Vec::new();
        for (pc, meaning) in self.compiled() {
            for next in successors(pc, &meaning.flow).into_iter().filter(|&next| self.has(next)) {
                arrivals[self.index(next)] += 1;
                heads.extend((next <= pc).then_some(next));
                roots.extend(matches!(meaning.flow, Flow::Call(_)).then_some(next));
            }
        }
        for (pc, _) in self.compiled() {
            let (site, arrivals) = (self.site(pc), arrivals[self.index(pc)]);
            roots.extend((arrivals == 0 || site.is_refused()).then_some(pc));
            heads.extend((arrivals > 1 || site.is_resumed()).then_some(pc));
        }
        heads.extend(&roots);
        heads.sort_unstable();
        heads.dedup();
        self.heads = heads;
        roots
    }

    fn facts_after(&self, pc: u32, meaning: &Meaning, mut facts: Facts) -> Facts {
        if self.rejoins(pc) || self.site(pc).gives_up() {
            meaning.actions.iter().for_each(|action| facts.forget_results(&self.tracked, action));
        } else {
            facts.learn(&self.tracked, meaning);
        }
        facts
    }

    /// Narrows the facts at `pc` to these, and then those of all that follows.
    fn spread(&mut self, pc: u32, facts: Facts) {
        let mut work = vec![(pc, facts)];
        while let Some((pc, incoming)) = work.pop() {
            let Some(meaning) = self.meaning(pc) else { continue };
            let known = self.facts[self.index(pc)];
            let facts = known.map_or(incoming, |known| known.meet(incoming));
            if known != Some(facts) {
                let after = self.facts_after(pc, meaning, facts);
                work.extend(successors(pc, &meaning.flow).into_iter().map(|next| (next, after)));
                self.facts[(pc - self.function.first) as usize] = Some(facts);
            }
        }
    }

    fn find_facts(&mut self, roots: &[u32]) {
        let spread_from_roots = |plan: &mut Self| {
            plan.facts = vec![None; plan.meanings.len()];
            roots.iter().for_each(|&pc| plan.spread(pc, Facts::NONE));
        };
        spread_from_roots(self);
        // What is left are loops that only an entry leads to. Each may assume what one turn of it makes true.
        let mut islands = Vec::new();
        for pc in self.heads.clone() {
            if self.has(pc) && self.facts[self.index(pc)].is_none() {
                self.spread(pc, Facts::NONE);
                islands.push((pc, None::<Facts>));
            }
        }
        for (pc, meaning) in self.compiled() {
            for next in successors(pc, &meaning.flow) {
                if let Ok(island) = islands.binary_search_by_key(&next, |&(head, _)| head) {
                    let after = self.facts_after(pc, meaning, self.facts[self.index(pc)].unwrap_or(Facts::NONE));
                    islands[island].1 = Some(islands[island].1.map_or(after, |known| known.meet(after)));
                }
            }
        }
        if !islands.is_empty() {
            spread_from_roots(self);
            islands.into_iter().for_each(|(pc, facts)| self.spread(pc, facts.unwrap_or(Facts::NONE)));
        }
    }
}
