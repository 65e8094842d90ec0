//! Proving claims about nodes: by their structure where that is alike, and by small queries where it is not.

use llvet_ir::Captures;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Form, Graph, Node, Operation, Replacement};
use super::paths::{Moment, Paths};
use super::source::{Fact, Source};
use super::steps::{Action, Branch, Claim, Pick, Property};
use super::subjects::Subjects;
use crate::Side;
use crate::encode::Calculator;
use crate::solve::Session;

/// How hard a claim is tried. Each search goes through these in turn, so that no wrong lead costs much.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effort {
    /// Without a solver.
    Structure,
    /// Whatever the two sides share is taken as unknown.
    Differences,
    /// Some of that is looked into.
    Nearby,
    /// More is, and the invariants of loops count.
    Thorough,
}

impl Effort {
    pub const ALL: [Self; 4] = [Self::Structure, Self::Differences, Self::Nearby, Self::Thorough];
}

/// A state of knowledge to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    facts: usize,
    refinements: usize,
    settled_picks: usize,
    possible: Paths,
    has_invariants: bool,
}

pub struct Prover<'a, 'm> {
    pub graph: Graph,
    pub subjects: &'a Subjects<'m>,
    pub source: &'a Source,
    pub calculator: Calculator<'m>,
    pub session: Session<'a>,
    pub facts: Vec<Fact>,
    /// The paths that are not known to have UB in the source, or to be taken by no input.
    pub possible: Paths,
    /// The value that each atom of a branch tests.
    pub tests: FxHashMap<Moment, Node>,
    /// For each node, those that it is known to refine and where.
    pub refinements: FxHashMap<Node, Vec<(Node, Paths)>>,
    /// The keys of `refinements`, once for each entry and in their order.
    refined: Vec<Node>,
    /// The source's picks whose choice has been made: where, and the node that it copies.
    settled_picks: Vec<(Node, Paths, Node)>,
    pub failures: FxHashSet<(Claim, Paths, Effort)>,
    pub has_invariants: bool,
    /// How many inductions are under way.
    pub hypotheses: usize,
    /// Whether a promise could be broken by a pointer in the place of poison.
    pub follows_pointers: bool,
}

impl<'a, 'm> Prover<'a, 'm> {
    pub fn new(
        graph: Graph,
        subjects: &'a Subjects<'m>,
        source: &'a Source,
        calculator: Calculator<'m>,
        session: Session<'a>,
    ) -> Self {
        let (contract, facts) = (subjects.contract(Side::Target), source.facts());
        let is_private = contract.params.iter().any(|param| param.pointer.captures != Captures::ALL);
        let impossible = Paths::any(facts.iter().filter(|fact| fact.claim == Claim::Impossible).map(|fact| fact.paths));
        let (tests, refinements, refined, settled_picks, failures) = Default::default();
        let mut prover = Self {
            graph,
            subjects,
            source,
            calculator,
            session,
            facts,
            possible: !impossible,
            tests,
            refinements,
            refined,
            settled_picks,
            failures,
            has_invariants: false,
            hypotheses: 0,
            follows_pointers: is_private || contract.result.pointer.noalias,
        };
        for step in &source.trace.steps {
            if let Action::Branch(branch) = &step.action {
                prover.note_tests(branch, step.paths);
            }
        }
        prover
    }

    /// Notes what the atoms of a branch test, and rules out the ways that a constant does not take.
    pub fn note_tests(&mut self, branch: &Branch, paths: Paths) {
        self.tests.extend(branch.ways.iter().filter_map(|way| Some((way.decision.fork()?.atom, branch.value))));
        for (within, option) in self.graph.options(branch.value) {
            if matches!(self.graph[option].form, Form::Undef | Form::Poison) {
                self.possible = self.possible.without(paths & within);
            } else if let Some(taken) = self.way_of_constant(branch, option) {
                self.possible = self.possible.without((paths & within).without(branch.ways[taken].paths));
            }
        }
    }

    pub fn way_of_constant(&mut self, branch: &Branch, value: Node) -> Option<usize> {
        let &(side, constant) = self.graph.constants.get(&value)?;
        let scalar = *self.calculator.constant(side, constant)?.first()?;
        (scalar.bits.is_constant() && scalar.poison.is_never()).then_some(())?;
        branch.ways.iter().position(|way| way.cases.values.contains(&scalar.bits) == way.cases.are_taken)
    }

    pub fn mark(&self) -> Mark {
        let (facts, refinements, settled_picks) = (self.facts.len(), self.refined.len(), self.settled_picks.len());
        Mark { facts, refinements, settled_picks, possible: self.possible, has_invariants: self.has_invariants }
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.facts.truncate(mark.facts);
        self.settled_picks.truncate(mark.settled_picks);
        for node in self.refined.split_off(mark.refinements) {
            self.refinements.entry(node).or_default().pop();
        }
        (self.possible, self.has_invariants) = (mark.possible, mark.has_invariants);
    }

    pub fn is_possible(&self, paths: Paths) -> bool {
        paths & self.possible != Paths::NONE
    }

    pub fn is_spent(&self) -> bool {
        self.session.check_limits().is_err() || !Paths::are_exact()
    }

    /// Takes a claim as true from now on.
    pub fn learn(&mut self, claim: Claim, paths: Paths) {
        match claim {
            Claim::Impossible => self.possible = self.possible.without(paths),
            Claim::That(node, Property::Refines(other)) => {
                self.refinements.entry(node).or_default().push((other, paths));
                self.refined.push(node);
            }
            claim => self.facts.push(Fact { paths, claim }),
        }
    }

    /// Whether `attempt` succeeds with any effort.
    pub fn by_any_effort(&mut self, mut attempt: impl FnMut(&mut Self, Effort) -> bool) -> bool {
        Effort::ALL.into_iter().any(|effort| attempt(self, effort))
    }

    pub fn refines(&mut self, new: Node, old: Node, paths: Paths, effort: Effort) -> bool {
        new == old || self.proves(&Claim::That(new, Property::Refines(old)), paths, effort)
    }

    pub fn all_refine(&mut self, new: &[Node], old: &[Node], paths: Paths, effort: Effort) -> bool {
        new.len() == old.len() && new.iter().zip(old).all(|(&new, &old)| self.refines(new, old, paths, effort))
    }

    pub fn is_impossible(&mut self, paths: Paths, effort: Effort) -> bool {
        self.proves(&Claim::Impossible, paths, effort)
    }

    /// Whether `claim` is shown to hold on `paths`, wherever the source has no UB.
    pub fn proves(&mut self, claim: &Claim, paths: Paths, effort: Effort) -> bool {
        let paths = paths.without(self.known(claim));
        if !self.is_possible(paths) {
            return true;
        }
        // It is noted first, so that no claim is tried in the course of its own proof.
        let attempt = (claim.clone(), paths, effort);
        if self.is_spent() || !self.failures.insert(attempt.clone()) {
            return false;
        }
        if effort == Effort::Thorough {
            self.find_invariants();
        }
        let holds = match *claim {
            Claim::That(new, Property::Refines(old)) if self.graph[new].ty.common != self.graph[old].ty.common => false,
            Claim::That(new, Property::Refines(old)) if self.is_alike(new, old, paths, effort) => true,
            _ => effort > Effort::Structure && self.ask(claim, paths, effort),
        };
        if holds {
            self.failures.remove(&attempt);
            if matches!(claim, Claim::Impossible | Claim::That(_, Property::Refines(_))) {
                self.learn(claim.clone(), paths);
            }
        }
        holds
    }

    /// The paths on which `claim` has been proved, or follows from a fact about a node that its subject refines.
    fn known(&self, claim: &Claim) -> Paths {
        let Claim::That(node, property) = claim else { return Paths::NONE };
        let refined = self.refinements.get(node).into_iter().flatten().copied().chain([(*node, Paths::ALL)]);
        Paths::any(refined.map(|(other, within)| match property {
            Property::Refines(old) if *old == other => within,
            Property::Refines(_) => Paths::NONE,
            _ if other != *node && (*property == Property::Safe || !property.survives_refinement()) => Paths::NONE,
            _ => {
                let about_other = Claim::That(other, property.clone());
                within & Paths::any(self.facts.iter().filter(|fact| fact.claim == about_other).map(|fact| fact.paths))
            }
        }))
    }

    /// Whether `new` refines `old` because of how the two are made.
    fn is_alike(&mut self, new: Node, old: Node, paths: Paths, effort: Effort) -> bool {
        let ty = self.graph[old].ty;
        let may_stray = self.follows_pointers && self.calculator.may_hold_pointers(ty.side, ty.own);
        let is_alike = match (self.graph[new].form.clone(), self.graph[old].form.clone()) {
            (Form::Poison | Form::Undef, Form::Poison) => true,
            (_, Form::Poison | Form::Undef) if may_stray => false,
            (_, Form::Poison) => true,
            (_, Form::Undef) => self.proves(&Claim::That(new, Property::NotPoison), paths, effort),
            (Form::Choice(options), _) => {
                return self
                    .in_each(&options, paths, effort, |it, option, paths| it.refines(option, old, paths, effort));
            }
            (_, Form::Choice(options)) => {
                return self
                    .in_each(&options, paths, effort, |it, option, paths| it.refines(new, option, paths, effort));
            }
            (Form::Operation(Operation::Promise(index), inner), form) => {
                let plain = if let Form::Operation(Operation::Promise(_), inner) = form { inner } else { vec![old] };
                self.is_like_operation((Operation::Promise(index), inner), (old, plain), paths, effort)
            }
            (_, Form::Operation(Operation::Promise(_), inner)) => self.refines(new, inner[0], paths, effort),
            (Form::Operation(operation, operands), Form::Operation(other, others)) if operation.is_akin_to(&other) => {
                let swapped = operation.commutes().then(|| operands.iter().rev().copied().collect());
                [operands].into_iter().chain(swapped).any(|operands| {
                    self.is_like_operation((operation.clone(), operands), (old, others.clone()), paths, effort)
                })
            }
            (_, Form::Symbol(_)) => self.is_same_pick(new, old, paths, effort) || self.stays_alike(new, old, effort),
            _ => false,
        };
        is_alike || {
            let mut narrowing = Replacement::narrowing(paths & self.possible);
            let narrowed = narrowing.nodes(&mut self.graph, &[new, old]);
            narrowed != [new, old] && self.refines(narrowed[0], narrowed[1], paths, effort)
        }
    }

    /// Whether `holds` is true of each option on its part of `paths`, and they have all of `paths` between them.
    fn in_each(
        &mut self,
        options: &[(Paths, Node)],
        paths: Paths,
        effort: Effort,
        holds: impl Fn(&mut Self, Node, Paths) -> bool,
    ) -> bool {
        !self.is_possible(paths.without(Paths::any(options.iter().map(|&(within, _)| within))))
            && options
                .iter()
                .all(|&(within, it)| holds(self, it, paths & within) || self.is_impossible(paths & within, effort))
    }

    /// Whether the operands refine those of `old`, and the operation on those refines `old` itself.
    fn is_like_operation(
        &mut self,
        (operation, operands): (Operation, Vec<Node>),
        (old, others): (Node, Vec<Node>),
        paths: Paths,
        effort: Effort,
    ) -> bool {
        if !self.all_refine(&operands, &others, paths, effort) {
            return false;
        }
        let asks_no_more = match &self.graph[old].form {
            Form::Operation(known, _) => known.is_akin_to(&operation) && known.flags().contains(operation.flags()),
            _ => false,
        };
        let between = self.graph.operation(operation, others, self.graph[old].ty);
        asks_no_more
            || effort > Effort::Structure && self.ask(&Claim::That(between, Property::Refines(old)), paths, effort)
    }

    /// Makes the source's `pick` choose as `model` does on `paths`, unless it is bound to choose otherwise.
    pub fn settle_pick(&mut self, pick: Node, paths: Paths, model: Node) -> bool {
        // What it chooses cannot depend on where that choice leads.
        let paths = paths.as_known_at(self.graph[pick].latest);
        let is_free = paths & self.settled_paths(pick, model) == Paths::NONE;
        self.settled_picks.extend(is_free.then_some((pick, paths, model)));
        is_free
    }

    /// Where `pick` copies another node than `model`.
    pub fn settled_paths(&self, pick: Node, model: Node) -> Paths {
        Paths::any(self.settled_picks.iter().filter(|it| it.0 == pick && it.2 != model).map(|it| it.1))
    }

    /// Whether both are picks of the source's, and `old` can be made to choose as `new` did.
    fn is_same_pick(&mut self, new: Node, old: Node, paths: Paths, effort: Effort) -> bool {
        let trace = &self.source.trace;
        let find = |node| {
            trace.steps.iter().find_map(|step| match &step.action {
                Action::Pick(pick @ Pick { result, .. }) if *result == node => Some((step.paths, pick)),
                _ => None,
            })
        };
        let Some(((made, model), (_, copy))) = find(new).zip(find(old)) else { return false };
        !self.is_possible(paths.without(made))
            && model.operands.iter().all(|&operand| self.graph[operand].latest < self.graph[old].latest)
            && trace.encloses(model.cycle, copy.cycle)
            && self.subjects.stands_for((Side::Source, model.inst), copy.inst, true)
            && self.all_refine(&model.operands, &copy.operands, paths, effort)
            && self.settle_pick(old, paths, new)
    }
}
