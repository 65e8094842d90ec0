//! Control flow: all paths at once, merged where they meet, with loops unrolled.

use std::cell::Cell;
use std::rc::Rc;

use llvet_ir::{Block, Function, Global, Inst, InstData, InstKind, Module};
use llvet_machine::Site;
use llvet_semantics::decoded::{FunctionContract, listed_nodes};
use rustc_hash::FxHashMap;

use super::order::{Loop, Order, Region};
use super::value::{Value, merge};
use super::{Encoder, State, Unmodelled, any_of};
use crate::Solver;
use crate::solve::Session;
use crate::term::{Role, Term};

/// A turn of a loop that no path can leave does not count against the bound, up to this many turns, terms and calls.
const FREE_TURNS: u32 = 4096;
const FREE_TERMS: usize = 40_000;
const FREE_CALLS: usize = 64;

/// One run of an instruction, or a parameter.
struct Definition {
    path: Term,
    value: Value,
    /// Whether the next use may have the undef variables as they are.
    is_unused: Cell<bool>,
}

impl Definition {
    fn take(&self) -> Value {
        if self.is_unused.replace(false) { self.value.clone() } else { afresh(&self.value) }
    }
}

/// Another use of a value. Each scalar's undef bits are its own.
fn afresh(value: &Value) -> Value {
    value.iter().map(|scalar| scalar.look(Role::Undef)).collect()
}

/// Whether a function has `willreturn` or `mustprogress`, on itself or on a loop.
pub fn promises_progress(module: &Module, function: &Function) -> bool {
    let contract = FunctionContract::of(module, function.attributes.function);
    let has_such_loop = function.layout.insts().any(|inst| loop_must_progress(module, &function[inst]));
    contract.willreturn || contract.mustprogress || has_such_loop
}

/// Whether a terminator's `!llvm.loop` has `mustprogress`.
pub fn loop_must_progress(module: &Module, terminator: &InstData) -> bool {
    let listed = module.attachment(&terminator.attachments, "llvm.loop").into_iter();
    let properties = listed.flat_map(|properties| listed_nodes(module, properties.id));
    let mut names = properties.filter_map(|property| module.node(property).operands.first()?.as_string());
    names.any(|name| &module[name] == b"llvm.loop.mustprogress")
}

struct Edge {
    state: State,
    /// What the phis take, and then the landing pad.
    phis: Vec<Value>,
}

pub struct Frame<'m> {
    pub global: Global,
    pub function: &'m Function,
    /// The locals that end with it.
    pub stack: Vec<usize>,
    order: Rc<Order>,
    block: Block,
    params: Vec<Value>,
    definitions: FxHashMap<Inst, Vec<Definition>>,
    arriving: FxHashMap<Block, Vec<Edge>>,
    /// The end of every edge taken so far.
    targets: Vec<Block>,
    returns: Vec<(State, Value)>,
}

impl<'m> Frame<'m> {
    pub fn new(
        global: Global,
        function: &'m Function,
        order: Rc<Order>,
        params: Vec<Value>,
        stack: Vec<usize>,
    ) -> Self {
        let block = function.layout.entry().expect("it has a body");
        let (definitions, arriving, targets, returns) = Default::default();
        Self { global, function, stack, order, block, params, definitions, arriving, targets, returns }
    }
}

impl<'m> Encoder<'_, 'm> {
    pub(super) fn frame(&mut self) -> &mut Frame<'m> {
        self.frames.last_mut().expect("a function is being encoded")
    }

    /// Encodes a body, and gives its result and the locals that end with it, of which `stack` has the first. The path
    /// is false if it never returns.
    pub(super) fn run_body(
        &mut self,
        global: Global,
        function: &'m Function,
        params: Vec<Value>,
        stack: Vec<usize>,
    ) -> (Option<Value>, Vec<usize>) {
        let order = Rc::new(Order::of(function));
        let mut frame = Frame::new(global, function, order.clone(), params, stack);
        frame.arriving.insert(frame.block, vec![Edge { state: self.state, phis: Vec::new() }]);
        self.frames.push(frame);
        self.run_regions(&order, &order.regions);
        let frame = self.frames.pop().expect("it was pushed");
        if frame.returns.is_empty() {
            self.state.path = Term::truth(false);
            return (None, frame.stack);
        }
        self.join(frame.returns.iter().map(|(state, _)| *state));
        (Some(merge(frame.returns.into_iter().map(|(state, value)| (state.path, value)))), frame.stack)
    }

    fn run_regions(&mut self, order: &Order, regions: &[Region]) {
        for region in regions {
            match *region {
                Region::Block(block) => self.run_block(block),
                Region::Loop(index) => self.run_loop(order, &order.loops[index]),
            }
        }
    }

    fn run_loop(&mut self, order: &Order, cycle: &Loop) {
        let is_within_bound = self.may_be_within_bound(cycle);
        let (first_term, first_call, mut counted) = (Term::count(), self.behaviour.calls.len(), 0);
        for turn in (0..).take_while(|_| is_within_bound) {
            let first_edge = self.frame().targets.len();
            self.run_block(cycle.head);
            self.run_regions(order, &cycle.body);
            let is_cheap = turn < FREE_TURNS
                && Term::count() - first_term < FREE_TERMS
                && self.behaviour.calls.len() - first_call < FREE_CALLS;
            let frame = self.frame();
            if !frame.arriving.contains_key(&cycle.head) {
                return;
            }
            counted += u32::from(!is_cheap || frame.targets[first_edge..].iter().any(|to| !cycle.members.contains(to)));
            if counted > self.depth.unroll[self.side as usize] || self.world.history.is_spent() {
                break;
            }
        }
        let frame = self.frame();
        let site = Site { global: frame.global, inst: frame.function.layout.first_inst(cycle.head) };
        let edges = frame.arriving.remove(&cycle.head).unwrap_or_default();
        (self.site, self.state.path) = (site, Term::any(edges.iter().map(|edge| edge.state.path)));
        self.cut_at_bound("the loop");
    }

    /// Whether the target may enter a loop on an input that keeps the source within its bound. A vectorised loop seldom
    /// is, and leaving it out keeps the scalar one as it is in the source.
    fn may_be_within_bound(&mut self, cycle: &Loop) -> bool {
        let Some(source) = self.source.filter(|source| !source.bounds.is_empty()) else { return true };
        let arriving = &self.frame().arriving;
        let entries = cycle.members.iter().filter(|block| arriving.contains_key(block));
        let Some(edges) = arriving.get(&cycle.head).filter(|_| entries.count() == 1) else { return true };
        let is_entered = Term::any(edges.iter().map(|edge| edge.state.path)) & !any_of(&source.bounds);
        let session = Session { solver: &Solver::BuiltIn, deadline: self.world.deadline };
        !matches!(session.share(0.02).satisfy(is_entered), Ok(None))
    }

    pub(super) fn cut_at_bound(&mut self, what: &str) {
        let is_new = self.source.is_some_and(|source| !source.promises_progress) && self.behaviour.promises_progress;
        self.gap_if(Term::truth(is_new), "a new promise that a loop or a recursion ends");
        self.note_bound(what);
        self.state.path = Term::truth(false);
    }

    /// Notes that the current path goes past the bound.
    pub(super) fn note_bound(&mut self, what: &str) {
        let incident = self.incident(Term::truth(true), what);
        self.behaviour.bounds.extend(incident);
    }

    /// Goes on from all of `states`, of which there is at least one.
    fn join(&mut self, states: impl Iterator<Item = State>) {
        let history = &mut self.world.history;
        let joined = states.reduce(|earlier, later| State {
            path: earlier.path | later.path,
            memory: history.choose(later.path, later.memory, earlier.memory),
            calls: later.path.ite(later.calls, earlier.calls),
            epoch: later.path.ite(later.epoch, earlier.epoch),
        });
        self.state = joined.expect("there is a state");
    }

    fn run_block(&mut self, block: Block) {
        let frame = self.frame();
        let Some(edges) = frame.arriving.remove(&block) else { return };
        let (global, function) = (frame.global, frame.function);
        frame.block = block;
        self.join(edges.iter().map(|edge| edge.state));
        for (index, inst) in function.layout.block_insts(block).enumerate() {
            if self.state.path.is_never() || self.world.history.is_spent() {
                return;
            }
            self.site = Site { global, inst: Some(inst) };
            let done = if matches!(function[inst].kind, InstKind::Phi { .. } | InstKind::LandingPad { .. }) {
                let value = merge(edges.iter().map(|edge| (edge.state.path, edge.phis[index].clone())));
                self.with_fast_math(&function[inst], value).map(|value| self.define(inst, value))
            } else if function[inst].kind.is_terminator() {
                self.terminate(inst)
            } else {
                self.execute(&function[inst]).map(|value| self.define(inst, value))
            };
            if let Err(Unmodelled(what)) = done {
                self.site = Site { global, inst: Some(inst) };
                return self.cut_if(Term::truth(true), &what);
            }
        }
    }

    pub(super) fn define(&mut self, inst: Inst, value: Value) {
        let (path, site) = (self.state.path, Site { global: self.frame().global, inst: Some(inst) });
        self.behaviour.values.push((self.guard(), site, value.clone()));
        // What was loaded shares its undef variables with memory, and a vector's lanes with each other.
        let is_own = value.len() == 1 && !matches!(self.frame().function[inst].kind, InstKind::Load { .. });
        self.frame().definitions.entry(inst).or_default().push(Definition { path, value, is_unused: is_own.into() });
    }

    /// A use of an operand in the current block.
    pub(super) fn operand(&mut self, operand: llvet_ir::Value) -> Result<Value, Unmodelled> {
        let frame = self.frames.last().expect("a function is being encoded");
        Ok(match operand {
            llvet_ir::Value::Constant(constant) => self.world.constant(self.side, constant)?,
            llvet_ir::Value::Metadata(_) => Value::new(),
            llvet_ir::Value::Param(index) => afresh(&frame.params[index as usize]),
            llvet_ir::Value::Inst(inst) => {
                let definer = frame.function.layout.inst_block(inst).unwrap_or(frame.block);
                match frame.definitions.get(&inst).map_or(&[][..], Vec::as_slice) {
                    [] => return Err("a use that no definition reaches".into()),
                    [.., latest] if frame.order.sees_latest(definer, frame.block) => latest.take(),
                    runs => merge(runs.iter().map(|run| (run.path, afresh(&run.value)))),
                }
            }
        })
    }

    fn terminate(&mut self, inst: Inst) -> Result<(), Unmodelled> {
        let function = self.frame().function;
        match &function[inst].kind {
            InstKind::Ret { value } => {
                let result = value.map_or(Ok(Value::new()), |value| self.operand(value))?;
                self.check_returned(*value, &result)?;
                let state = self.state;
                self.frame().returns.push((state, result));
            }
            InstKind::Br { target } => self.go(*target, Term::truth(true))?,
            InstKind::CondBr { condition, if_true, if_false } => {
                let condition = self.operand(*condition)?[0];
                let condition = self.require_defined(condition, "the branch's condition").bits;
                self.go(*if_true, condition)?;
                self.go(*if_false, !condition)?;
            }
            InstKind::Switch { value, default, cases } => {
                let value = self.operand(*value)?[0];
                let value = self.require_defined(value, "the value of the switch").bits;
                let mut is_listed = Term::truth(false);
                for &(case, target) in cases {
                    let matches = value.equals(self.world.constant(self.side, case)?[0].bits);
                    is_listed |= matches;
                    self.go(target, matches)?;
                }
                self.go(*default, !is_listed)?;
            }
            InstKind::Invoke { call, normal, unwind } => self.invoke(inst, call, [*normal, *unwind])?,
            InstKind::Resume { value } => self.resume(*value)?,
            InstKind::Unreachable => self.undefined_if(Term::truth(true), "`unreachable` is reached"),
            other => return Err(Unmodelled(format!("`{}`", other.opcode()))),
        }
        Ok(())
    }

    pub(super) fn go(&mut self, target: Block, condition: Term) -> Result<(), Unmodelled> {
        self.go_with(target, condition, None)
    }

    /// `caught` is for the landing pad that `target` starts with.
    pub(super) fn go_with(&mut self, target: Block, condition: Term, caught: Option<Value>) -> Result<(), Unmodelled> {
        let state = State { path: self.state.path & condition, ..self.state };
        if state.path.is_never() {
            return Ok(());
        }
        let (function, from) = (self.frame().function, self.frame().block);
        let mut phis = Vec::new();
        for phi in function.phis(target) {
            let InstKind::Phi { incoming } = &function[phi].kind else { continue };
            let (value, _) = incoming.iter().find(|(_, block)| *block == from).ok_or("a phi that lacks an edge")?;
            phis.push(self.operand(*value)?);
        }
        phis.extend(caught);
        let frame = self.frame();
        frame.targets.push(target);
        frame.arriving.entry(target).or_default().push(Edge { state, phis });
        Ok(())
    }
}
