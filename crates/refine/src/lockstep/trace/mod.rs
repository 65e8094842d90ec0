//! Turns a function into a [`Trace`]. This file follows its control flow.

mod calls;
mod instructions;

use llvet_ir::{Block, Function, Inst, InstKind, Module, Value};
use llvet_semantics::Bits;
use llvet_semantics::decoded::Contract;
use rustc_hash::FxHashMap;

use super::graph::{Form, Graph, Node, SidedType};
use super::locals::{Locals, Role};
use super::paths::Paths;
use super::steps::{Action, Branch, Cases, Claim, Cycle, Event, Occasion, Property, Step, Trace, Way};
use super::subjects::Subjects;
use crate::Side;
use crate::encode::{Loop, Order, Region, loop_must_progress};
use crate::term::Term;

/// What both sides start from.
pub struct Inputs {
    pub arguments: Vec<Node>,
    pub memory: Node,
}

#[derive(Clone)]
struct State {
    paths: Paths,
    memory: Node,
    slots: Vec<Node>,
}

/// A state on its way into a block, with what the phis take.
type Edge = (State, Vec<Node>);

struct Tracer<'a, 'm> {
    graph: &'a mut Graph,
    subjects: &'a Subjects<'m>,
    side: Side,
    module: &'m Module,
    function: &'m Function,
    contract: Contract,
    locals: Locals,
    state: State,
    cycle: Option<usize>,
    values: FxHashMap<Value, Node>,
    arriving: FxHashMap<Block, Vec<Edge>>,
    trace: Trace,
}

/// `None` if the function has something that a trace cannot express.
pub fn trace(graph: &mut Graph, subjects: &Subjects<'_>, side: Side, inputs: &Inputs) -> Option<Trace> {
    let (module, function) = subjects.of(side);
    let order = Some(Order::of(function)).filter(|order| order.is_reducible)?;
    let locals = Locals::of(module, function, side);
    let slots = locals.slots.iter().map(|&ty| graph.node(Form::Undef, subjects.ty(side, ty))).collect();
    let (state, contract) = (State { paths: Paths::ALL, memory: inputs.memory, slots }, subjects.contract(side));
    let (values, arriving, trace) = Default::default();
    let mut tracer = Tracer {
        graph,
        subjects,
        side,
        module,
        function,
        contract,
        locals,
        state,
        cycle: None,
        values,
        arriving,
        trace,
    };
    for (index, &argument) in inputs.arguments.iter().enumerate() {
        let value = tracer.enforce(argument, &tracer.contract.params[index].clone());
        tracer.values.insert(Value::Param(index as u32), value);
    }
    tracer.arriving.insert(function.layout.entry()?, vec![(tracer.state.clone(), Vec::new())]);
    tracer.run_regions(&order, &order.regions)?;
    Some(tracer.trace)
}

impl Tracer<'_, '_> {
    fn add(&mut self, action: Action) {
        self.trace.steps.push(Step { paths: self.state.paths, action });
    }

    fn require(&mut self, node: Node, property: Property) {
        self.add(Action::Require(Claim::That(node, property)));
    }

    fn run_regions(&mut self, order: &Order, regions: &[Region]) -> Option<()> {
        for region in regions {
            match *region {
                Region::Block(block) if let Some(phis) = self.arrive(block) => self.run_block(block, phis)?,
                Region::Block(_) => {}
                Region::Loop(index) => self.run_loop(order, &order.loops[index])?,
            }
        }
        Some(())
    }

    /// Merges the edges into `block` so far, if there are any, and gives what its phis take.
    fn arrive(&mut self, block: Block) -> Option<Vec<Node>> {
        let edges = self.arriving.remove(&block)?;
        let mut merge = |part: &dyn Fn(&Edge) -> Node| {
            let first = part(&edges[0]);
            if edges.iter().all(|edge| part(edge) == first) {
                return first;
            }
            self.graph.choice(edges.iter().map(|edge| (edge.0.paths, part(edge))), self.graph[first].ty)
        };
        let memory = merge(&|edge| edge.0.memory);
        let slots = (0..self.locals.slots.len()).map(|slot| merge(&|edge| edge.0.slots[slot])).collect();
        let phis = (0..edges[0].1.len()).map(|phi| merge(&|edge| edge.1[phi])).collect();
        self.state = State { paths: Paths::any(edges.iter().map(|edge| edge.0.paths)), memory, slots };
        Some(phis)
    }

    fn run_loop(&mut self, order: &Order, cycle: &Loop) -> Option<()> {
        let Some(phis) = self.arrive(cycle.head) else { return Some(()) };
        let (index, parent, slots) = (self.trace.cycles.len(), self.cycle, self.slots_written_in(cycle));
        let carried =
            |phis: Vec<Node>, state: &State| [phis, slots.iter().map(|&at| state.slots[at]).collect()].concat();
        let (count, first_values) = (phis.len(), carried(phis, &self.state));
        let variables: Vec<Node> = first_values.iter().map(|&value| self.graph.symbol(self.graph[value].ty)).collect();
        self.event(Occasion::Enter(index), first_values, SidedType::VOID);
        slots.iter().zip(&variables[count..]).for_each(|(&slot, &variable)| self.state.slots[slot] = variable);
        let insts = cycle.members.iter().flat_map(|&block| self.function.layout.block_insts(block));
        let latches =
            insts.map(|inst| &self.function[inst]).filter(|data| data.kind.successors().contains(&cycle.head));
        let mut promises = latches.map(|latch| loop_must_progress(self.module, latch));
        // Where only some latches promise it, the doubt counts against a proof.
        let must_progress = if self.side == Side::Source { promises.all(|it| it) } else { promises.any(|it| it) };
        let (memory, end, phis) = (self.state.memory, self.graph.next_moment(), variables[..count].to_vec());
        self.trace.cycles.push(Cycle { parent, variables, memory, end, must_progress });
        self.cycle = Some(index);
        self.run_block(cycle.head, phis)?;
        self.run_regions(order, &cycle.body)?;
        if let Some(phis) = self.arrive(cycle.head) {
            self.event(Occasion::Repeat(index), carried(phis, &self.state), SidedType::VOID);
        }
        (self.cycle, self.trace.cycles[index].end) = (parent, self.graph.next_moment());
        Some(())
    }

    fn slots_written_in(&self, cycle: &Loop) -> Vec<usize> {
        let insts = cycle.members.iter().flat_map(|&block| self.function.layout.block_insts(block));
        let written = insts.flat_map(|inst| match self.locals.roles.get(&inst) {
            Some(&Role::Accesses(slot)) if matches!(self.function[inst].kind, InstKind::Store { .. }) => vec![slot],
            Some(Role::Clears(slots)) => slots.clone(),
            _ => Vec::new(),
        });
        written.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// Adds an event that writes nothing and always goes on, for the caller to say more of.
    fn event(&mut self, occasion: Occasion, operands: Vec<Node>, ty: SidedType) -> &mut Event {
        let (before, after) = (self.state.memory, self.graph.symbol(SidedType::VOID));
        let (result, writes, decisions) = (self.graph.symbol(ty), Vec::new(), vec![Paths::ALL]);
        self.add(Action::Event(Event { occasion, operands, result, before, after, writes, decisions }));
        self.state.memory = after;
        match self.trace.steps.last_mut() {
            Some(Step { action: Action::Event(event), .. }) => event,
            _ => unreachable!("it was just added"),
        }
    }

    fn run_block(&mut self, block: Block, phis: Vec<Node>) -> Option<()> {
        let (function, mut phis) = (self.function, phis.into_iter());
        for inst in function.layout.block_insts(block) {
            let data = &function[inst];
            match &data.kind {
                _ if self.state.paths == Paths::NONE => break,
                // The source's flags only give it more freedom.
                InstKind::Phi { .. } if self.side == Side::Target && !data.flags.is_empty() => return None,
                InstKind::Phi { .. } => drop(self.values.insert(Value::Inst(inst), phis.next()?)),
                kind if kind.is_terminator() => self.terminate(block, inst)?,
                _ => self.execute(inst)?,
            }
        }
        Some(())
    }

    fn terminate(&mut self, block: Block, inst: Inst) -> Option<()> {
        let one = || vec![Term::truth(true)];
        match &self.function[inst].kind {
            InstKind::Br { target } => self.go(block, *target)?,
            InstKind::CondBr { condition, if_true, if_false } => {
                self.branch(block, *condition, vec![(one(), *if_true)], *if_false)?;
            }
            InstKind::Switch { value, default, cases } => {
                let width = self.module.types.int_width(self.module.type_of(self.function, *value))?;
                let mut listed: Vec<(Vec<Term>, Block)> = Vec::new();
                for &(case, target) in cases {
                    let case = Term::constant(Bits::from_big(width, self.module.int_bits(case)?));
                    match listed.iter_mut().find(|(_, known)| *known == target) {
                        Some((values, _)) => values.push(case),
                        None => listed.push((vec![case], target)),
                    }
                }
                self.branch(block, *value, listed, *default)?;
            }
            InstKind::Unreachable => self.end_with_ub(),
            InstKind::Ret { .. } if self.contract.function.noreturn => self.end_with_ub(),
            InstKind::Ret { value } => self.ret(inst, *value)?,
            InstKind::CleanupRet { pad, unwind: Some(target) } if self.is_empty_cleanup(*pad) => {
                self.go(block, *target)?
            }
            InstKind::IndirectBr { .. } => return None,
            _ => self.leave_by_event(block, inst)?,
        }
        Some(())
    }

    /// Whether `pad` is a cleanup that does nothing but go on to another pad.
    fn is_empty_cleanup(&self, pad: Value) -> bool {
        let function = self.function;
        let Some((inst, block)) = pad.as_inst().and_then(|inst| Some((inst, function.layout.inst_block(inst)?))) else {
            return false;
        };
        let next = function.layout.block_insts(block).skip_while(|&other| other != inst).nth(1);
        matches!(&function[inst].kind, InstKind::CleanupPad { args, .. } if args.is_empty())
            && next.is_some_and(
                |next| matches!(function[next].kind, InstKind::CleanupRet { pad: own, unwind: Some(_) } if own == pad),
            )
    }

    fn end_with_ub(&mut self) {
        self.add(Action::Require(Claim::Impossible));
        self.state.paths = Paths::NONE;
    }

    fn ret(&mut self, inst: Inst, value: Option<Value>) -> Option<()> {
        let (contract, mut operands) = (self.contract.result.clone(), Vec::new());
        if let Some(value) = value {
            let returned = self.contract.params.iter().position(|param| param.returned);
            let (value, argument) = (self.operand(value)?, returned.map(|it| self.values[&Value::Param(it as u32)]));
            if self.side == Side::Target && argument.is_some_and(|argument| argument != value) {
                return None;
            }
            operands.push(self.graph.promised(value, &contract.value));
        }
        self.event(Occasion::Instruction(inst), operands.clone(), SidedType::VOID);
        operands.into_iter().for_each(|value| self.require_of(value, &contract));
        Some(())
    }

    fn branch(
        &mut self,
        block: Block,
        value: Value,
        mut listed: Vec<(Vec<Term>, Block)>,
        default: Block,
    ) -> Option<()> {
        listed.retain(|&(_, target)| target != default);
        let others = Cases { values: listed.iter().flat_map(|(values, _)| values.clone()).collect(), are_taken: false };
        let listed = listed.into_iter().map(|(values, target)| (Cases { values, are_taken: true }, target));
        let (value, all) = (self.operand(value)?, self.state.paths);
        let (mut left, mut ways, mut targets) = (all, Vec::new(), Vec::new());
        for (cases, target) in listed.chain([(others, default)]) {
            let decision = if cases.are_taken { Paths::of(self.graph.next_moment()) } else { Paths::ALL };
            ways.push(Way { cases, decision, paths: left & decision });
            targets.push((left & decision, target));
            left = left.without(decision);
        }
        self.add(Action::Branch(Branch { value, ways }));
        for (paths, target) in targets {
            self.state.paths = paths;
            self.go(block, target)?;
        }
        Some(())
    }

    /// `invoke`, `callbr`, `resume`, and the terminators of funclets.
    fn leave_by_event(&mut self, block: Block, inst: Inst) -> Option<()> {
        let kind = &self.function[inst].kind;
        if let InstKind::Invoke { call, normal, unwind } = kind {
            let unwinding = self.call(inst, call)?;
            let returned = std::mem::replace(&mut self.state.paths, unwinding);
            self.go(block, *unwind)?;
            self.state.paths = returned;
            return self.go(block, *normal);
        }
        // Of an event that is no ordinary call, no promise about a value is proved.
        if let Some(call) = kind.as_call() {
            let contract = self.subjects.contract_of_call(self.side, &self.function[inst], call);
            contract.params.iter().chain([&contract.result]).all(|param| param.value.is_empty()).then_some(())?;
        }
        let successors = kind.successors();
        let decisions = self.opaque_event(inst, successors.len())?;
        let mut left = self.state.paths;
        for (target, decision) in successors.into_iter().zip(decisions) {
            self.state.paths = left & decision;
            self.go(block, target)?;
            left = left.without(decision);
        }
        Some(())
    }

    fn go(&mut self, from: Block, target: Block) -> Option<()> {
        if self.state.paths == Paths::NONE {
            return Some(());
        }
        let (function, mut phis) = (self.function, Vec::new());
        for phi in function.phis(target) {
            let InstKind::Phi { incoming } = &function[phi].kind else { continue };
            phis.push(self.operand(incoming.iter().find(|(_, block)| *block == from)?.0)?);
        }
        self.arriving.entry(target).or_default().push((self.state.clone(), phis));
        Some(())
    }
}
