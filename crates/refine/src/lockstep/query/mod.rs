//! Puts one claim to the solver, with only the nodes near it spelt out. Each of the others may be any set of values.
//!
//! The claim must hold of every *sample* of its subject, in which each use of a node picks from its set afresh. The
//! source may pick as it likes, so it copies those picks: in *world* k it takes the k-th sample of every node.

mod scope;

use std::collections::BTreeSet;

use llvet_semantics::decoded::{ByteCount, GepStep};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Form, Node, Operation, Stride};
use super::memory::Origin;
use super::paths::{Moment, Paths};
use super::prover::{Effort, Prover};
use super::source::Fact;
use super::steps::{Claim, Property};
use crate::encode::value::{Choose, Scalar, Value};
use crate::term::Term;

const MOST_WORLDS: usize = 4;
const MOST_SAMPLES: usize = 600;
/// The part of the time that is left which one query may take.
const SHARE: f64 = 0.2;

#[derive(Clone)]
struct Sample {
    value: Value,
    /// Whether computing it from its operands is UB.
    is_undefined: Term,
}

struct Query<'p, 'a, 'm> {
    prover: &'p mut Prover<'a, 'm>,
    paths: Paths,
    /// The nodes that are computed from their operands.
    open: FxHashSet<Node>,
    /// Those and their operands.
    seen: FxHashSet<Node>,
    /// The nodes that are known to have one value.
    definite: FxHashSet<Node>,
    samples: FxHashMap<Node, Vec<Sample>>,
    count: usize,
    worlds: [FxHashMap<Node, Sample>; MOST_WORLDS],
    conditions: FxHashMap<Paths, Term>,
    atoms: FxHashMap<Moment, Term>,
    assumptions: Term,
}

impl Prover<'_, '_> {
    pub(super) fn ask(&mut self, claim: &Claim, paths: Paths, effort: Effort) -> bool {
        let paths = paths & self.possible;
        let is_definite = |fact: &&Fact| matches!(fact.claim, Claim::That(_, Property::Defined));
        let definite = self.facts.iter().filter(is_definite).filter(|fact| paths.is_within(fact.paths));
        let definite = definite.filter_map(|fact| fact.claim.subject()).collect();
        let (open, seen, samples, worlds, conditions, atoms) = Default::default();
        let assumptions = Term::truth(true);
        let mut query = Query {
            prover: self,
            paths,
            open,
            seen,
            definite,
            samples,
            count: 0,
            worlds,
            conditions,
            atoms,
            assumptions,
        };
        let Some(formula) = query.counterexample(claim, effort) else { return false };
        self.calculator.is_impossible(formula, self.session.share(SHARE))
    }
}

impl Query<'_, '_, '_> {
    /// That the claim is false and the facts near it are true.
    fn counterexample(&mut self, claim: &Claim, effort: Effort) -> Option<Term> {
        let claim = self.spell_out(claim, effort);
        let facts = self.related_facts(effort);
        // What `freeze` has picked is no longer the source's to choose.
        let frozen: BTreeSet<Node> =
            self.seen.iter().copied().filter(|it| self.prover.graph.frozen.contains_key(it)).collect();
        for node in frozen {
            self.sample(node)?;
        }
        let holds = match &claim {
            Claim::Impossible => Term::truth(false),
            Claim::That(node, property) => {
                let sample = self.sample(*node)?;
                match *property {
                    Property::Defined => {
                        let other = self.sample(*node)?;
                        self.prover.calculator.is_one_value(&sample.value, &other.value)
                    }
                    Property::Refines(old) => {
                        let worlds = (0..self.world_count()).map(|world| self.in_world(old, world));
                        let (olds, is_strict) = (worlds.collect::<Option<Vec<_>>>()?, self.prover.follows_pointers);
                        Term::any(
                            olds.iter().map(|old| self.prover.calculator.allows(&old.value, &sample.value, is_strict)),
                        )
                    }
                    _ => self.has(&sample, property)?,
                }
            }
        };
        let worlds = self.world_count();
        for fact in facts {
            if let Some(holds) = self.in_all_worlds(&fact.claim, worlds) {
                let condition = self.condition(fact.paths);
                self.assumptions &= condition.implies(holds);
            }
        }
        Some(self.term_of(self.paths) & self.assumptions & !holds)
    }

    fn in_all_worlds(&mut self, claim: &Claim, worlds: usize) -> Option<Term> {
        let Claim::That(node, property) = claim else { return None };
        let (first, mut all) = (self.in_world(*node, 0)?, Term::truth(true));
        for world in 0..worlds {
            let sample = self.in_world(*node, world)?;
            all &= match property {
                Property::Defined => self.prover.calculator.is_one_value(&first.value, &sample.value),
                _ => self.has(&sample, property)?,
            };
        }
        Some(all)
    }

    /// Whether a sample has a property that is about each sample alone.
    fn has(&self, Sample { value, is_undefined }: &Sample, property: &Property) -> Option<Term> {
        let world = self.prover.calculator.world();
        let lanes = value.iter().map(|&lane| {
            let is_pointer = lane.provenance.is_some();
            Some(match property {
                Property::Safe => !*is_undefined,
                Property::NotPoison => !lane.poison,
                Property::Among(cases) => {
                    let is_listed = Term::any(cases.values.iter().map(|&case| lane.bits.equals(case)));
                    !lane.poison & if cases.are_taken { is_listed } else { !is_listed }
                }
                Property::Aligned(align) if is_pointer => lane.poison | world.is_aligned(lane, *align),
                Property::Within(size) if is_pointer && *size < self.prover.graph.layout.longest_offset => {
                    world.is_in_bounds(lane, world.word(*size))
                }
                Property::Clear(mask) => lane.poison | (lane.bits & *mask).is_zero(),
                Property::NotZero => lane.poison | !if is_pointer { world.is_null(lane) } else { lane.bits.is_zero() },
                _ => return None,
            })
        });
        Some(Term::all(lanes.collect::<Option<Vec<_>>>()?))
    }

    fn world_count(&self) -> usize {
        self.samples.values().map(Vec::len).max().unwrap_or(1).min(MOST_WORLDS)
    }

    /// Another use of `node` by the subject of the claim.
    fn sample(&mut self, node: Node) -> Option<Sample> {
        if let Some(only) = self.samples.get(&node).filter(|_| self.has_one_value(node)) {
            return Some(only[0].clone());
        }
        self.count = Some(self.count + 1).filter(|&count| count <= MOST_SAMPLES)?;
        let sample = self.compute(node, &mut Self::sample)?;
        self.samples.entry(node).or_default().push(sample.clone());
        Some(sample)
    }

    /// The member of its set that the source takes in this world.
    fn in_world(&mut self, node: Node, world: usize) -> Option<Sample> {
        if let Some(samples) = self.samples.get(&node) {
            return Some(samples[world.min(samples.len() - 1)].clone());
        }
        // One member will do of a set that nothing was picked from.
        let is_leaf = !self.open.contains(&node) || self.parts(node).is_empty();
        let world = if is_leaf { 0 } else { world };
        if let Some(known) = self.worlds[world].get(&node) {
            return Some(known.clone());
        }
        let sample = self.compute(node, &mut |query, part| query.in_world(part, world))?;
        self.worlds[world].insert(node, sample.clone());
        Some(sample)
    }

    fn has_one_value(&self, node: Node) -> bool {
        let graph = &self.prover.graph;
        let is_local = graph.object(node).is_some_and(|object| matches!(object.origin, Origin::Local { .. }));
        self.definite.contains(&node) || graph.frozen.contains_key(&node) || is_local
    }

    /// A sample of `node`, from those of its parts that `part` gives if it is open.
    fn compute(&mut self, node: Node, part: &mut dyn FnMut(&mut Self, Node) -> Option<Sample>) -> Option<Sample> {
        let ty = self.prover.graph[node].ty;
        let unknown = self.prover.calculator.unknown(ty.side, ty.own)?;
        let parts = if self.open.contains(&node) { self.parts(node) } else { Vec::new() };
        let has_values = |&it: &Node| {
            let ty = self.prover.graph[it].ty;
            self.prover.calculator.has_values(ty.side, ty.own)
        };
        let parts = if parts.iter().all(has_values) { parts } else { Vec::new() };
        let values: Vec<Value> = parts.iter().map(|&it| Some(part(self, it)?.value)).collect::<Option<_>>()?;
        let (graph, calculator) = (&self.prover.graph, &mut self.prover.calculator);
        let plain = |value| Sample { value, is_undefined: Term::truth(false) };
        let computed = match graph[node].form.clone() {
            Form::Poison => Some(plain(unknown.iter().map(|lane| lane.poisoned_if(Term::truth(true))).collect())),
            Form::Undef => Some(plain(calculator.frozen(unknown.clone(), None))),
            Form::Constant(_) => {
                graph.constants.get(&node).and_then(|&(side, it)| calculator.constant(side, it)).map(plain)
            }
            Form::Symbol(_) if graph.frozen.contains_key(&node) => {
                Some(plain(calculator.frozen(unknown.clone(), values.first())))
            }
            Form::Symbol(_) => match graph.object(node) {
                Some(object) if matches!(object.origin, Origin::Local { .. }) => {
                    let (start, facts) = calculator.start_of_object(unknown[0], object.size, object.align);
                    self.assumptions &= facts;
                    Some(plain(vec![start]))
                }
                _ => None,
            },
            Form::Operation(Operation::Load, operands) => {
                let place = graph.place(operands[1]);
                let root = graph.constants.get(&place.root).zip(place.fixed_offset());
                root.and_then(|(&root, offset)| calculator.load_from_constant(root, offset, (ty.side, ty.own)))
                    .map(plain)
            }
            _ if values.is_empty() => None,
            Form::Operation(Operation::Promise(index), _) => {
                calculator.promised(&graph.promises[index], (ty.side, ty.own), values[0].clone()).map(plain)
            }
            Form::Operation(Operation::Gep(strides, flags), _) => {
                calculator.step(strides.into_iter().map(gep_step).collect(), flags, &values).map(plain)
            }
            Form::Operation(Operation::Widen { is_signed }, _) => {
                let (narrow, width) = (values[0][0], unknown[0].bits.width());
                let bits = if is_signed { narrow.bits.resize_signed(width) } else { narrow.bits.resize(width) };
                Some(plain(vec![Scalar::new(bits, narrow.poison)]))
            }
            Form::Operation(operation, _) => calculator
                .instruction(graph.instructions[&operation], values)
                .map(|(value, is_undefined)| Sample { value, is_undefined }),
            Form::Choice(options) => {
                let options = options.into_iter().filter(|(_, option)| parts.contains(option)).map(|(paths, _)| paths);
                let options: Vec<(Paths, Value)> = options.zip(values).collect();
                let is_covered = self.paths.is_within(Paths::any(options.iter().map(|&(paths, _)| paths)));
                let first = if is_covered { options[0].1.clone() } else { unknown.clone() };
                let choose =
                    |rest, (paths, value): &(Paths, Value)| Value::choose(self.condition(*paths), value, &rest);
                Some(plain(options.iter().fold(first, choose)))
            }
        };
        let sample = computed.unwrap_or_else(|| Sample { value: unknown, is_undefined: Term::input(1) });
        Some(Sample { value: self.prover.calculator.tamed(sample.value), ..sample })
    }

    /// Whether execution is on `paths`, given that it is on those of the query.
    fn condition(&mut self, paths: Paths) -> Term {
        if self.paths.is_within(paths) { Term::truth(true) } else { self.term_of(paths) }
    }

    fn term_of(&mut self, paths: Paths) -> Term {
        let Some(fork) = paths.fork() else { return Term::truth(paths == Paths::ALL) };
        if let Some(&known) = self.conditions.get(&paths) {
            return known;
        }
        let atom = *self.atoms.entry(fork.atom).or_insert_with(|| Term::input(1));
        let term = atom.ite(self.term_of(fork.if_true), self.term_of(fork.if_false));
        self.conditions.insert(paths, term);
        term
    }
}

fn gep_step(stride: Stride) -> GepStep {
    let bytes = |count: i64| ByteCount { bytes: count as u64, scalable: false };
    match stride {
        Stride::Fixed(offset) => GepStep::Field(bytes(offset)),
        Stride::Scaled(stride) => GepStep::Element { index: llvet_ir::Value::Param(0), stride: bytes(stride) },
    }
}
