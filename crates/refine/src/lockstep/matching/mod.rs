//! Goes through the target's steps, and finds for each what the source does in its place.
//!
//! Each of the target's symbols and atoms is bound to a node or to paths of the source's. From then on the target's real
//! value is only known to refine that node, which is all that later steps need, since they are monotone.

mod branches;
mod loads;
mod loops;

use llvet_ir::{Inst, InstKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Node, Replacement};
use super::guesses::Guesses;
use super::locals::Local;
use super::paths::Paths;
use super::prover::{Effort, Prover};
use super::steps::{Action, Claim, Event, Occasion, Pick, Property, Trace};
use crate::Side;

pub struct Matcher<'p, 'a, 'm> {
    prover: &'p mut Prover<'a, 'm>,
    target: &'p Trace,
    guesses: &'p mut Guesses,
    bindings: Replacement,
    /// The source's loop for each of the target's.
    cycles: FxHashMap<usize, usize>,
    /// What each of the target's variables was taken for.
    variables: FxHashMap<Node, Node>,
    /// The first atom of each of the source's branches that one of the target's has followed.
    followed: FxHashSet<Paths>,
    /// The source's loads that have stood for one of the target's.
    matched_loads: FxHashSet<Inst>,
    /// Whether a callee could be given a pointer into the target's frame.
    has_stack: bool,
    /// The inputs, as the target's trace has them, whose match has failed.
    blamed: Vec<Node>,
}

impl<'p, 'a, 'm> Matcher<'p, 'a, 'm> {
    pub fn new(prover: &'p mut Prover<'a, 'm>, target: &'p Trace, guesses: &'p mut Guesses) -> Self {
        let function = prover.subjects.of(Side::Target).1;
        let has_stack = function.layout.insts().any(|inst| matches!(function[inst].kind, InstKind::Alloca { .. }))
            || function.variadic
            || prover
                .subjects
                .contract(Side::Target)
                .params
                .iter()
                .any(|it| it.byval.is_some() || it.special_slot.is_some());
        let (bindings, cycles, variables, followed, matched_loads, blamed) = Default::default();
        Self { prover, target, guesses, bindings, cycles, variables, followed, matched_loads, has_stack, blamed }
    }

    /// Fails with the nodes of the target's trace that could not be matched.
    pub fn run(mut self) -> Result<(), Vec<Node>> {
        self.match_locals()?;
        for raw in &self.target.steps {
            let step = raw.replaced(&mut self.prover.graph, &mut self.bindings);
            self.blamed = raw.action.inputs();
            let is_matched = match &step.action {
                Action::Allocate(..) => true,
                Action::Require(claim) => self.establish(claim, step.paths),
                Action::Branch(branch) => self.match_branch(branch, step.paths),
                Action::Load(load) => self.match_load(load, step.paths),
                Action::Pick(pick) => self.match_pick(pick, step.paths),
                Action::Event(event) => self.match_event(event, step.paths),
            };
            if !is_matched {
                return Err(self.blamed);
            }
        }
        Ok(())
    }

    fn establish(&mut self, claim: &Claim, paths: Paths) -> bool {
        self.prover
            .by_any_effort(|prover, effort| prover.proves(claim, paths, effort) || prover.is_impossible(paths, effort))
    }

    /// Gives each of the target's allocas one of the source's. The source may put that where the target has its own.
    fn match_locals(&mut self) -> Result<(), Vec<Node>> {
        let locals = |trace: &Trace| -> FxHashMap<Node, Local> {
            let actions = trace.steps.iter().map(|step| &step.action);
            actions
                .filter_map(|it| if let Action::Allocate(symbol, local) = it { Some((*symbol, *local)) } else { None })
                .collect()
        };
        let (mut old, new) = (locals(&self.prover.source.trace), locals(self.target));
        for symbol in self.guesses.in_order(new.keys().copied()) {
            let fits = |other: &Node| {
                let (old, new, graph) = (old[other], new[&symbol], &self.prover.graph);
                graph[*other].ty.common == graph[symbol].ty.common
                    && old.size == new.size
                    && old.align <= new.align
                    && (old.starts_dead || !new.starts_dead)
            };
            let candidates = self.guesses.in_order(old.keys().copied().filter(fits));
            let found =
                self.guesses.pick(symbol, &candidates).ok_or_else(|| new.keys().copied().collect::<Vec<_>>())?;
            old.remove(&found);
            self.bindings.bind(symbol, found);
        }
        Ok(())
    }

    fn stands_for(&self, new: Inst, old: Inst) -> bool {
        self.prover.subjects.stands_for((Side::Target, new), old, self.has_stack)
    }

    /// Whether the address of the target's access, which refines that of the source's `old`, is as aligned as it says.
    fn is_aligned(&mut self, [new, old]: [Inst; 2], pointer: Node, paths: Paths, effort: Effort) -> bool {
        let needed = self.prover.subjects.alignment(Side::Target, new);
        needed <= self.prover.subjects.alignment(Side::Source, old)
            || self.prover.proves(&Claim::That(pointer, Property::Aligned(needed)), paths, effort)
    }

    /// The source makes each of its picks as one of the target's does.
    fn match_pick(&mut self, pick: &Pick, paths: Paths) -> bool {
        let (trace, cycle) = (&self.prover.source.trace, pick.cycle.map(|cycle| self.cycles.get(&cycle).copied()));
        let candidates = trace.steps.iter().filter_map(|step| match &step.action {
            Action::Pick(old) if self.prover.is_possible(paths & step.paths) && cycle != Some(None) => {
                Some((step.paths, old))
            }
            _ => None,
        });
        let fits = |(_, old): &(Paths, &Pick)| {
            trace.encloses(cycle.flatten(), old.cycle) && self.stands_for(pick.inst, old.inst)
        };
        let candidates: Vec<_> = candidates.filter(fits).collect();
        let (mut left, mut options) = (paths, Vec::new());
        for effort in Effort::ALL {
            for &(made, old) in &candidates {
                let shared = (left & made).without(self.prover.settled_paths(old.result, pick.result));
                if self.prover.is_possible(shared)
                    && self.prover.all_refine(&pick.operands, &old.operands, shared, effort)
                    && self.prover.settle_pick(old.result, shared, pick.result)
                {
                    options.push((shared, old.result));
                    left = left.without(shared);
                }
            }
        }
        if self.prover.is_possible(left) {
            if pick.may_have_ub && !self.establish(&Claim::Impossible, left) {
                return false;
            }
            options.push((left, pick.result));
        }
        if let InstKind::Freeze { .. } = self.prover.subjects.of(Side::Target).1[pick.inst].kind {
            self.prover.graph.frozen.insert(pick.result, pick.operands[0]);
        }
        self.bind_choice(pick.result, options);
        true
    }

    fn bind_choice(&mut self, symbol: Node, options: Vec<(Paths, Node)>) {
        let graph = &mut self.prover.graph;
        let value = if let [(_, only)] = options[..] { only } else { graph.choice(options, graph[symbol].ty) };
        self.bindings.bind(symbol, value);
    }

    /// On each path, the source's next event must be the same as the target's.
    fn match_event(&mut self, event: &Event, paths: Paths) -> bool {
        let (source, mut matches, mut left) = (self.prover.source, Vec::new(), paths);
        let before = event.before;
        for (made, old) in source.trace.events() {
            let agree = self.prover.graph.agree(before, old.before);
            let shared = if agree == Paths::NONE { agree } else { paths & made & agree };
            if !self.prover.is_possible(shared) {
                continue;
            }
            // Which threads take part in a `convergent` call depends on the branches around it.
            let is_akin = self.is_akin(event, old) && (made == paths || !self.is_convergent(old));
            let is_same = |matcher: &mut Self, effort| is_akin && matcher.has_operands_of(event, old, shared, effort);
            for effort in Effort::ALL {
                if is_same(self, effort) {
                    matches.push((shared, old));
                    left = left.without(shared);
                    break;
                }
                if self.prover.is_impossible(shared, effort) {
                    break;
                }
            }
            if self.prover.is_possible(shared & left) {
                return false;
            }
        }
        if let Occasion::Enter(cycle) = event.occasion {
            if matches.len() > 1 {
                matches.retain(|&(shared, _)| !self.establish(&Claim::Impossible, shared));
            }
            match matches[..] {
                [] => {}
                [(shared, old)] => self.enter(cycle, event, old, shared),
                _ => return false,
            }
        }
        self.bind_choice(event.after, matches.iter().map(|&(shared, old)| (shared, old.after)).collect());
        self.bind_choice(event.result, matches.iter().map(|&(shared, old)| (shared, old.result)).collect());
        for (index, &decision) in event.decisions.iter().enumerate() {
            let value = match matches[..] {
                [(_, old)] => old.decisions[index],
                _ => Paths::any(matches.iter().map(|&(shared, old)| shared & old.decisions[index])),
            };
            self.bindings.bind_atom(decision, value);
        }
        self.establish(&Claim::Impossible, left)
    }

    fn is_convergent(&self, event: &Event) -> bool {
        let (subjects, Occasion::Instruction(inst)) = (self.prover.subjects, event.occasion) else { return false };
        let data = &subjects.of(Side::Source).1[inst];
        data.kind.as_call().is_some_and(|call| subjects.contract_of_call(Side::Source, data, call).function.convergent)
    }

    fn is_akin(&self, new: &Event, old: &Event) -> bool {
        match (new.occasion, old.occasion) {
            (Occasion::Instruction(inst), Occasion::Instruction(other)) => {
                new.decisions.len() == old.decisions.len() && self.stands_for(inst, other)
            }
            (Occasion::Enter(cycle), Occasion::Enter(other)) => {
                let promises = self.prover.subjects.contract(Side::Source).function;
                let must_progress = promises.mustprogress || promises.willreturn;
                must_progress
                    || self.prover.source.trace.cycles[other].must_progress
                    || !self.target.cycles[cycle].must_progress
            }
            (Occasion::Repeat(cycle), Occasion::Repeat(other)) => self.cycles.get(&cycle) == Some(&other),
            _ => false,
        }
    }

    fn has_operands_of(&mut self, new: &Event, old: &Event, paths: Paths, effort: Effort) -> bool {
        match (new.occasion, old.occasion) {
            (Occasion::Instruction(inst), Occasion::Instruction(other)) => {
                let is_store = matches!(self.prover.subjects.of(Side::Target).1[inst].kind, InstKind::Store { .. });
                let pointer = old.operands.get(usize::from(is_store)).copied();
                self.prover.all_refine(&new.operands, &old.operands, paths, effort)
                    && pointer.is_none_or(|pointer| self.is_aligned([inst, other], pointer, paths, effort))
            }
            (Occasion::Repeat(cycle), _) => self.repeats_alike(cycle, new, old, paths, effort),
            _ => true,
        }
    }
}
