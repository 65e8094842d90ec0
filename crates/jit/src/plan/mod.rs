//! Works out where a function's code can be entered, and what is known before each operation.
//!
//! A *head* is an operation that control reaches in more than one way. Nothing is in the processor's registers there, so
//! each is an entry too. All others follow just one operation, and may use what that has loaded or checked.

mod facts;
mod flow;
mod uses;

use llvet_fast::tier::{Action, Computation, Edge, Effect, Flow, Function, Meaning, Reg, Site};
use smallvec::{SmallVec, smallvec};

pub(crate) use self::facts::Fact;
use self::facts::Facts;
use self::uses::Tracked;

/// What is known of each register at one place.
#[derive(Clone, Copy)]
pub(crate) struct Knowledge<'a> {
    tracked: &'a Tracked,
    facts: Facts,
}

impl Knowledge<'_> {
    pub fn of(&self, register: Reg) -> Fact {
        self.tracked.index(register).map_or(Fact::default(), |index| self.facts.0[index])
    }

    /// The registers of which anything is known.
    pub fn all(&self) -> impl Iterator<Item = (Reg, Fact)> {
        self.tracked.registers.iter().copied().zip(self.facts.0).filter(|(_, fact)| fact.is_defined)
    }
}

pub(crate) struct Plan<'a> {
    pub function: &'a Function,
    /// By rising `pc`. The first is the function's start, even if that is not compiled.
    pub heads: Vec<u32>,
    /// These two are by `pc`, from the function's first on.
    meanings: Vec<Option<Meaning>>,
    facts: Vec<Option<Box<Facts>>>,
    tracked: Tracked,
}

/// Where an operation may go on in its own frame.
fn edges(pc: u32, flow: &Flow) -> SmallVec<[Edge; 2]> {
    let to = |target| Edge { target, steps: 0 };
    match flow {
        Flow::Next(next) => smallvec![to(*next)],
        Flow::Jump(edge) => smallvec![*edge],
        Flow::Branch(_, edge) => smallvec![*edge, to(pc + 1)],
        Flow::Switch { cases, default, .. } => {
            let mut edges: SmallVec<[_; 2]> = cases.iter().map(|&(_, edge)| edge).chain([*default]).collect();
            edges.sort_unstable_by_key(|edge| (edge.target, edge.steps));
            edges.dedup();
            edges
        }
        Flow::Call(_) => smallvec![to(pc + 1)],
        Flow::Return { .. } | Flow::TailCall(_) | Flow::HandBack | Flow::GiveUp => smallvec![],
    }
}

/// Has an operation performed if it has a computation for which there is no code.
fn within_reach(meaning: &Meaning, can_compute: impl Fn(&Computation) -> bool) -> Meaning {
    if meaning.actions.iter().all(|action| !matches!(action, Action::Compute(it) if !can_compute(it))) {
        return meaning.clone();
    }
    let written = || meaning.actions.iter().flat_map(uses::written).map(u32::from);
    let writes = Some(written().min().unwrap_or(0)..written().max().map_or(0, |last| last + 2));
    Meaning { actions: smallvec![Action::Perform { writes, effect: Effect::Nothing }], flow: meaning.flow.clone() }
}

impl<'a> Plan<'a> {
    pub fn new(function: &'a Function, can_compute: impl Fn(&Computation) -> bool) -> Self {
        let meanings = function.operations.iter().map(|(_, it)| Some(within_reach(it.as_ref()?, &can_compute)));
        let meanings: Vec<_> = meanings.collect();
        let runs = function.operations.iter().map(|(site, _)| site.runs);
        let tracked = Tracked::most_used(meanings.iter().zip(runs).filter_map(|(it, runs)| Some((it.as_ref()?, runs))));
        let mut plan = Self { function, heads: Vec::new(), meanings, facts: Vec::new(), tracked };
        plan.find_heads();
        plan.find_facts();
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

    fn facts_before(&self, pc: u32) -> Facts {
        self.facts[self.index(pc)].as_deref().copied().unwrap_or_default()
    }

    pub fn before(&self, pc: u32) -> Knowledge<'_> {
        Knowledge { tracked: &self.tracked, facts: self.facts_before(pc) }
    }

    pub fn after(&self, pc: u32) -> Knowledge<'_> {
        let meaning = self.meaning(pc).expect("it is compiled");
        Knowledge { tracked: &self.tracked, facts: self.facts_after(pc, meaning, self.facts_before(pc)) }
    }

    /// Whether a failed guard has the loop do the operation, and then goes on in compiled code.
    pub fn rejoins(&self, pc: u32) -> bool {
        let (site, Some(Meaning { actions, flow: Flow::Next(_) })) = (self.site(pc), self.meaning(pc)) else {
            return false;
        };
        match actions[..] {
            [Action::Perform { .. } | Action::Speculate(_)] => false,
            [Action::Load(_) | Action::Store(_)] => site.is_retried(),
            _ => site.is_retried() || site.detours.second_try,
        }
    }

    fn find_heads(&mut self) {
        let (mut arrivals, mut heads) = (vec![0u32; self.meanings.len()], vec![self.function.first]);
        for (pc, meaning) in self.compiled() {
            for Edge { target, steps } in edges(pc, &meaning.flow).into_iter().filter(|edge| self.has(edge.target)) {
                arrivals[self.index(target)] += 1;
                heads.extend((target <= pc || steps > 0 || matches!(meaning.flow, Flow::Call(_))).then_some(target));
            }
        }
        let is_head = |&pc: &u32| arrivals[self.index(pc)] != 1 || self.site(pc).is_resumed();
        heads.extend(self.compiled().map(|(pc, _)| pc).filter(is_head));
        heads.sort_unstable();
        heads.dedup();
        self.heads = heads;
    }
}
