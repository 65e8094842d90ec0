//! A function as the list of what it does, with each loop cut open at its head.
//!
//! The body of a loop is there once, and stands for any turn: its variables and its first state of memory are symbols.

use llvet_ir::Inst;

use super::graph::{Graph, Node, Replacement};
use super::locals::Local;
use super::memory::Write;
use super::paths::{Moment, Paths};
use crate::term::Term;

/// The values that a branch goes one way for: these, or else all but these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cases {
    pub values: Vec<Term>,
    pub are_taken: bool,
}

/// Something that is true of every member of a node's set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// It is the only member, and is not poison.
    Defined,
    NotPoison,
    /// It is not poison, and is one of these.
    Among(Cases),
    /// Computing it has no UB.
    Safe,
    /// It is poison, or an address that is a multiple of this.
    Aligned(u64),
    /// This many bytes from it on lie in its object.
    Within(u64),
    /// It is poison, or has none of these bits.
    Clear(Term),
    /// It is poison, or not zero.
    NotZero,
    /// It is allowed by this node.
    Refines(Node),
}

impl Property {
    /// Whether it stays true as the operands of its subject are refined. One that poison has does not.
    pub fn survives_refinement(&self) -> bool {
        !matches!(self, Self::Aligned(_) | Self::Clear(_) | Self::NotZero)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Impossible,
    That(Node, Property),
}

impl Claim {
    pub fn subject(&self) -> Option<Node> {
        if let Self::That(node, _) = self { Some(*node) } else { None }
    }
}

/// One way out of a branch.
#[derive(Clone)]
pub struct Way {
    pub cases: Cases,
    /// The atom that picks it if no earlier way is picked. The last way has none.
    pub decision: Paths,
    pub paths: Paths,
}

#[derive(Clone)]
pub struct Branch {
    pub value: Node,
    pub ways: Vec<Way>,
}

/// A load that is neither volatile nor atomic.
#[derive(Clone)]
pub struct Load {
    pub inst: Inst,
    pub memory: Node,
    pub pointer: Node,
    pub result: Node,
}

/// An operation without effects that may give another result each time, as `freeze`, `fadd` and a quiet call do.
#[derive(Clone)]
pub struct Pick {
    pub inst: Inst,
    /// If it reads memory, the last is the state of that.
    pub operands: Vec<Node>,
    pub result: Node,
    /// The innermost loop around it.
    pub cycle: Option<usize>,
    pub may_have_ub: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Instruction(Inst),
    /// This loop is entered.
    Enter(usize),
    /// It goes round again, which ends the path.
    Repeat(usize),
}

/// Something that both sides must do in the same order. Every path ends with one, or with UB.
#[derive(Clone)]
pub struct Event {
    pub occasion: Occasion,
    /// For a loop, the values that its variables take.
    pub operands: Vec<Node>,
    pub result: Node,
    /// The states of memory.
    pub before: Node,
    pub after: Node,
    pub writes: Vec<Write>,
    /// Whether execution goes on, and then the atoms that say where.
    pub decisions: Vec<Paths>,
}

#[derive(Clone)]
pub enum Action {
    /// It is UB unless this holds.
    Require(Claim),
    Allocate(Node, Local),
    Branch(Branch),
    Load(Load),
    Pick(Pick),
    Event(Event),
}

#[derive(Clone)]
pub struct Step {
    pub paths: Paths,
    pub action: Action,
}

pub struct Cycle {
    pub parent: Option<usize>,
    /// Its phis, and the slots that it writes.
    pub variables: Vec<Node>,
    /// The state of memory at its head, which is made just after them.
    pub memory: Node,
    /// A time after its last step.
    pub end: Moment,
    pub must_progress: bool,
}

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    pub cycles: Vec<Cycle>,
}

impl Action {
    pub fn inputs(&self) -> Vec<Node> {
        match self {
            Self::Require(claim) => claim.subject().into_iter().collect(),
            Self::Allocate(..) => Vec::new(),
            Self::Branch(branch) => vec![branch.value],
            Self::Load(load) => vec![load.pointer],
            Self::Pick(Pick { operands, .. }) | Self::Event(Event { operands, .. }) => operands.clone(),
        }
    }
}

impl Step {
    /// With its inputs replaced. What it defines stays as it is.
    pub fn replaced(&self, graph: &mut Graph, replacement: &mut Replacement) -> Self {
        let mut action = self.action.clone();
        let mut replace = |node: &mut Node| *node = replacement.node(graph, *node);
        match &mut action {
            Action::Require(Claim::Impossible) | Action::Allocate(..) => {}
            Action::Require(Claim::That(value, _)) | Action::Branch(Branch { value, .. }) => replace(value),
            Action::Load(load) => [&mut load.memory, &mut load.pointer].into_iter().for_each(replace),
            Action::Pick(pick) => pick.operands.iter_mut().for_each(replace),
            Action::Event(event) => {
                let pointers = event.writes.iter_mut().filter_map(Write::pointer_mut);
                event.operands.iter_mut().chain([&mut event.before]).chain(pointers).for_each(replace);
            }
        }
        Self { paths: replacement.paths(self.paths), action }
    }
}

impl Trace {
    /// Each event with its paths.
    pub fn events(&self) -> impl Iterator<Item = (Paths, &Event)> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Event(event) => Some((step.paths, event)),
            _ => None,
        })
    }

    pub fn event(&self, occasion: Occasion) -> Option<(Paths, &Event)> {
        self.events().find(|(_, event)| event.occasion == occasion)
    }

    /// Whether `outer` is `inner` or lies around it. `None` is the whole function.
    pub fn encloses(&self, outer: Option<usize>, inner: Option<usize>) -> bool {
        outer.is_none() || std::iter::successors(inner, |&cycle| self.cycles[cycle].parent).any(|it| Some(it) == outer)
    }
}
