//! The source's trace with the value of each load worked out, and all that follows from its having no UB.

use std::collections::BTreeSet;

use llvet_ir::{Inst, InstKind};
use llvet_semantics::decoded::{Effect, Intrinsic};

use super::graph::{Graph, Node, Replacement, SidedType};
use super::memory::{Change, Object, Origin, Write};
use super::paths::Paths;
use super::steps::{Action, Branch, Claim, Event, Load, Occasion, Property, Step, Trace};
use super::subjects::{Subjects, is_plain_store};
use crate::Side;

/// A claim that holds on some paths.
#[derive(Clone)]
pub struct Fact {
    pub paths: Paths,
    pub claim: Claim,
}

pub struct Source {
    pub trace: Trace,
    /// The state of memory on entry.
    pub start: Node,
    /// Each load that it makes, or is about to make as it goes to the head of a loop.
    pub loads: Vec<(Paths, Load)>,
    /// All that it computes.
    pub nodes: BTreeSet<Node>,
}

impl Branch {
    /// What is known of its value, if it is reached on `paths` without UB.
    pub fn facts(&self, paths: Paths) -> impl Iterator<Item = Fact> {
        let fact = |paths, property| Fact { paths, claim: Claim::That(self.value, property) };
        let ways = self.ways.iter().map(move |way| fact(way.paths, Property::Among(way.cases.clone())));
        ways.chain([fact(paths, Property::Defined)])
    }
}

impl Source {
    pub fn settle(graph: &mut Graph, subjects: &Subjects<'_>, raw: Trace, start: Node) -> Self {
        let kind = |inst: Inst| &subjects.of(Side::Source).1[inst].kind;
        let (mut values, mut steps, mut loads) = (Replacement::default(), Vec::new(), Vec::new());
        // The accesses with `!invariant.group`: their paths, their pointer and their value.
        let mut grouped = Vec::new();
        for step in &raw.steps {
            let mut step = step.replaced(graph, &mut values);
            match &mut step.action {
                Action::Allocate(symbol, local) => {
                    let origin = Origin::Local { is_confined: local.is_confined };
                    graph
                        .layout
                        .objects
                        .insert(*symbol, Object { origin, size: local.size, align: local.align, may_be_null: false });
                }
                Action::Load(load) => {
                    let (access, ty) = (subjects.access(Side::Source, load.inst), graph[load.result].ty);
                    let is_model = |&&(paths, pointer, value): &&(Paths, Node, Node)| {
                        pointer == load.pointer && graph[value].ty.common == ty.common && step.paths.is_within(paths)
                    };
                    let value = match grouped.iter().find(is_model).filter(|_| access.invariant_group) {
                        Some(&(.., value)) => value,
                        None => {
                            graph.read(graph.memory_for(load.pointer, &access, [start, load.memory]), load.pointer, ty)
                        }
                    };
                    grouped.extend(access.invariant_group.then_some((step.paths, load.pointer, value)));
                    values.bind(std::mem::replace(&mut load.result, value), value);
                    loads.push((step.paths, load.clone()));
                }
                Action::Pick(pick) if matches!(kind(pick.inst), InstKind::Freeze { .. }) => {
                    graph.frozen.insert(pick.result, pick.operands[0]);
                }
                Action::Event(event) => {
                    let (writes, stored) = match event.occasion {
                        Occasion::Enter(cycle) => (writes_in(graph, &raw, cycle, &mut values), None),
                        Occasion::Instruction(inst) if is_plain_store(kind(inst)) => {
                            (event.writes.clone(), Some(event.operands[0]))
                        }
                        _ => (event.writes.clone(), None),
                    };
                    if let (Some(value), Occasion::Instruction(inst)) = (stored, event.occasion)
                        && subjects.access(Side::Source, inst).invariant_group
                    {
                        grouped.push((step.paths, event.operands[1], value));
                    }
                    let is_mild = stored.is_some()
                        || matches!(event.occasion, Occasion::Instruction(inst) if only_changes_bytes(subjects, inst));
                    graph.layout.changes.insert(event.after, Change { before: event.before, writes, stored, is_mild });
                }
                _ => {}
            }
            steps.push(step);
        }
        let inputs = steps.iter().flat_map(|step| step.action.inputs());
        let (mut pending, mut nodes): (Vec<Node>, _) = (inputs.collect(), BTreeSet::new());
        while let Some(node) = pending.pop() {
            if nodes.insert(node) {
                pending.extend(graph.operands(node));
            }
        }
        let mut source = Self { trace: Trace { steps, cycles: raw.cycles }, start, loads, nodes };
        source.add_coming_loads(graph, subjects);
        source
    }

    /// A load that a loop makes first thing is as good as made on the way to its head.
    fn add_coming_loads(&mut self, graph: &mut Graph, subjects: &Subjects<'_>) {
        let mut coming = Vec::new();
        for (paths, event) in self.trace.events() {
            let (Occasion::Enter(cycle) | Occasion::Repeat(cycle)) = event.occasion else { continue };
            let (head, mut arrival) = (self.trace.cycles[cycle].memory, self.arrival(cycle, event));
            for (made, load) in &self.loads {
                let is_first = graph.epoch(load.memory) == head && self.paths_of(cycle).is_within(*made);
                if !is_first
                    || subjects.access(Side::Source, load.inst).invariant_group
                    || graph[load.pointer].latest > graph[head].latest
                {
                    continue;
                }
                let (memory, pointer) = (event.before, arrival.node(graph, load.pointer));
                coming.push((paths, Load { memory, pointer, ..*load }));
            }
        }
        self.loads.extend(coming);
    }

    /// The paths that enter a loop.
    pub fn paths_of(&self, cycle: usize) -> Paths {
        self.trace.event(Occasion::Enter(cycle)).map_or(Paths::NONE, |(paths, _)| paths)
    }

    /// Turns what is said at the head of a loop into what that comes to on the way there, which `event` is.
    pub fn arrival(&self, cycle: usize, event: &Event) -> Replacement {
        let cycle = &self.trace.cycles[cycle];
        let variables = cycle.variables.iter().copied().zip(event.operands.iter().copied());
        Replacement::of(variables.chain([(cycle.memory, event.before)]))
    }

    pub fn facts(&self) -> Vec<Fact> {
        let facts = self.trace.steps.iter().flat_map(|Step { paths, action }| match action {
            Action::Require(claim) => vec![Fact { paths: *paths, claim: claim.clone() }],
            Action::Branch(branch) => branch.facts(*paths).collect(),
            _ => Vec::new(),
        });
        facts.collect()
    }
}

fn only_changes_bytes(subjects: &Subjects<'_>, inst: Inst) -> bool {
    let (module, function) = subjects.of(Side::Source);
    function[inst].kind.as_call().is_some_and(|call| {
        match Intrinsic::called_by(module, call).and_then(Intrinsic::as_effect) {
            Some(Effect::MemCopy(form) | Effect::MemMove(form) | Effect::MemSet(form)) => {
                !form.is_volatile(module, call)
            }
            effect => effect == Some(Effect::SideEffect),
        }
    })
}

/// All that the turns of a loop may write. `values` has what is known before it.
fn writes_in(graph: &mut Graph, raw: &Trace, cycle: usize, values: &mut Replacement) -> Vec<Write> {
    let cycle = &raw.cycles[cycle];
    // The variables are made just before the head's state of memory.
    let first = graph[cycle.variables.first().copied().unwrap_or(cycle.memory)].latest;
    let inside = raw.events().filter(|(_, event)| (first..cycle.end).contains(&graph[event.after].latest));
    let writes: Vec<Write> = inside.flat_map(|(_, event)| event.writes.clone()).collect();
    let settled = writes.into_iter().map(|mut write| {
        let Some(&mut pointer) = write.pointer_mut() else { return write };
        if graph[pointer].latest < first {
            write.pointer_mut().into_iter().for_each(|it| *it = values.node(graph, pointer));
            return write;
        }
        // A root that differs from turn to turn stands for no object in particular.
        match graph.root(pointer) {
            root if graph[root].latest < first => Write::Through(values.node(graph, root)),
            _ => Write::Through(graph.symbol(SidedType::VOID)),
        }
    });
    settled.collect()
}
