//! The values of both functions, as one graph in which equal computations are one node.
//!
//! A node stands for a set of values, since undef may go into it, and each use picks from that set afresh.

use std::collections::BTreeMap;
use std::ops::Index;

use llvet_ir::{BinaryOp, Constant, Flags, Inst, InstKind, IntPredicate, Type};
use llvet_semantics::decoded::ValueContract;
use rustc_hash::FxHashMap;

use super::memory::Layout;
use super::paths::{Moment, Paths};
use crate::Side;
use crate::term::tick;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

/// A type as one side knows it, with the id that both have in common.
#[derive(Clone, Copy, Debug)]
pub struct SidedType {
    pub side: Side,
    pub own: Type,
    pub common: Type,
}

impl SidedType {
    /// What a state of memory has for its type.
    pub const VOID: Self = Self { side: Side::Source, own: Type::VOID, common: Type::VOID };
}

/// An instruction in common ids, without its operands, successors, flags and attributes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: InstKind,
    /// The result's, then each operand's.
    pub types: Vec<Type>,
}

/// One addition of a `getelementptr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stride {
    Fixed(i64),
    /// This many bytes for each unit of the next operand.
    Scaled(i64),
}

/// A function of its operands alone. It is monotone: operands that refine give a result that refines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Instruction(Shape, Flags),
    Gep(Vec<Stride>, Flags),
    /// Makes poison of a value that breaks the contract with this index in [`Graph::promises`].
    Promise(usize),
    /// `sext` or `zext`, where neither function need have one.
    Widen {
        is_signed: bool,
    },
    /// What a state of memory holds at an address. At the type void, that is all of the object.
    Load,
}

impl Operation {
    /// Whether the two differ in their flags at most.
    pub fn is_akin_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Instruction(a, _), Self::Instruction(b, _)) => a == b,
            (Self::Gep(a, _), Self::Gep(b, _)) => a == b,
            _ => self == other,
        }
    }

    pub fn flags(&self) -> Flags {
        match self {
            Self::Instruction(_, flags) | Self::Gep(_, flags) => *flags,
            Self::Promise(_) | Self::Widen { .. } | Self::Load => Flags::NONE,
        }
    }

    pub fn commutes(&self) -> bool {
        use BinaryOp::{Add, And, Mul, Or, Xor};
        let Self::Instruction(shape, _) = self else { return false };
        matches!(
            shape.kind,
            InstKind::Binary { op: Add | Mul | And | Or | Xor, .. }
                | InstKind::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, .. }
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// By its common id.
    Constant(Constant),
    Undef,
    Poison,
    /// A value, or a state of memory, that is only known by name.
    Symbol(Moment),
    Operation(Operation, Vec<Node>),
    /// One of several, by the path taken. On a path that none has, nothing is known of it.
    Choice(Vec<(Paths, Node)>),
}

pub struct NodeData {
    pub form: Form,
    pub ty: SidedType,
    /// The latest symbol or atom in it.
    pub latest: Moment,
}

#[derive(Default)]
pub struct Graph {
    nodes: Vec<NodeData>,
    interned: FxHashMap<(Form, Type), Node>,
    clock: Moment,
    pub promises: Vec<ValueContract>,
    /// Where each constant and each kind of instruction may be found, to be evaluated.
    pub constants: FxHashMap<Node, (Side, Constant)>,
    pub instructions: FxHashMap<Operation, (Side, Inst)>,
    /// For each symbol that is the result of a `freeze`, the operand.
    pub frozen: FxHashMap<Node, Node>,
    pub layout: Layout,
}

impl Index<Node> for Graph {
    type Output = NodeData;

    fn index(&self, node: Node) -> &NodeData {
        tick();
        &self.nodes[node.0 as usize]
    }
}

impl Graph {
    pub fn next_moment(&mut self) -> Moment {
        self.clock.0 += 1;
        self.clock
    }

    pub fn node(&mut self, form: Form, ty: SidedType) -> Node {
        if let Some(&known) = self.interned.get(&(form.clone(), ty.common)) {
            return known;
        }
        let latest = match &form {
            Form::Constant(_) | Form::Undef | Form::Poison => None,
            Form::Symbol(moment) => Some(*moment),
            Form::Operation(_, operands) => operands.iter().map(|&operand| self[operand].latest).max(),
            Form::Choice(options) => options.iter().map(|&(paths, it)| paths.latest_atom().max(self[it].latest)).max(),
        };
        let node = Node(self.nodes.len() as u32);
        self.interned.insert((form.clone(), ty.common), node);
        self.nodes.push(NodeData { form, ty, latest: latest.unwrap_or_default() });
        node
    }

    pub fn symbol(&mut self, ty: SidedType) -> Node {
        let moment = self.next_moment();
        self.node(Form::Symbol(moment), ty)
    }

    pub fn operation(&mut self, operation: Operation, operands: Vec<Node>, ty: SidedType) -> Node {
        match (&operation, &operands[..]) {
            (Operation::Load, &[memory, pointer]) => self.read(memory, pointer, ty),
            _ => self.node(Form::Operation(operation, operands), ty),
        }
    }

    /// `value` under the promises of `contract` that make poison.
    pub fn promised(&mut self, value: Node, contract: &ValueContract) -> Node {
        let ValueContract { nonnull, align, ref ranges, nofpclass, .. } = *contract;
        let align = align.filter(|align| align.bytes() > 1);
        let contract = ValueContract { nonnull, align, ranges: ranges.clone(), nofpclass, ..ValueContract::default() };
        if contract.is_empty() {
            return value;
        }
        let index = self.promises.iter().position(|known| *known == contract).unwrap_or_else(|| {
            self.promises.push(contract);
            self.promises.len() - 1
        });
        self.operation(Operation::Promise(index), vec![value], self[value].ty)
    }

    /// The paths of `options` do not overlap.
    pub fn choice(&mut self, options: impl IntoIterator<Item = (Paths, Node)>, ty: SidedType) -> Node {
        let mut merged: BTreeMap<Node, Paths> = BTreeMap::new();
        for (outer, option) in options {
            for (inner, node) in self.options(option) {
                *merged.entry(node).or_insert(Paths::NONE) |= outer & inner;
            }
        }
        let options = merged.into_iter().filter(|&(_, paths)| paths != Paths::NONE).map(|(node, paths)| (paths, node));
        match options.collect::<Vec<_>>() {
            only if only.len() == 1 => only[0].1,
            options => self.node(Form::Choice(options), ty),
        }
    }

    /// What a choice is among. Any other node is its own one option.
    pub fn options(&self, node: Node) -> Vec<(Paths, Node)> {
        match &self[node].form {
            Form::Choice(options) => options.clone(),
            _ => vec![(Paths::ALL, node)],
        }
    }

    pub fn operands(&self, node: Node) -> Vec<Node> {
        match &self[node].form {
            Form::Operation(_, operands) => operands.clone(),
            Form::Choice(options) => options.iter().map(|&(_, option)| option).collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_constant(&self, node: Node) -> bool {
        matches!(self[node].form, Form::Constant(_) | Form::Undef | Form::Poison)
    }
}

/// Replaces nodes and atoms, each once however often it is applied.
#[derive(Default)]
pub struct Replacement {
    nodes: FxHashMap<Node, Node>,
    atoms: FxHashMap<Moment, Paths>,
    paths: FxHashMap<Paths, Paths>,
    /// The paths that matter. A choice that they settle is replaced with its option.
    narrowing: Option<Paths>,
}

impl Replacement {
    pub fn of(pairs: impl IntoIterator<Item = (Node, Node)>) -> Self {
        Self { nodes: pairs.into_iter().collect(), ..Self::default() }
    }

    pub fn narrowing(paths: Paths) -> Self {
        Self { narrowing: Some(paths), ..Self::default() }
    }

    /// This must come before anything with `symbol` in it is replaced.
    pub fn bind(&mut self, symbol: Node, value: Node) {
        self.nodes.insert(symbol, value);
    }

    /// Binds the atom that `decision` is. All paths, or none, have no atom.
    pub fn bind_atom(&mut self, decision: Paths, value: Paths) {
        self.atoms.extend(decision.fork().map(|fork| (fork.atom, value)));
    }

    pub fn paths(&mut self, paths: Paths) -> Paths {
        let Some(fork) = paths.fork().filter(|_| !self.atoms.is_empty()) else { return paths };
        if let Some(&known) = self.paths.get(&paths) {
            return known;
        }
        let condition = self.atoms.get(&fork.atom).copied().unwrap_or_else(|| Paths::of(fork.atom));
        let result = condition.choose(self.paths(fork.if_true), self.paths(fork.if_false));
        self.paths.insert(paths, result);
        result
    }

    pub fn node(&mut self, graph: &mut Graph, node: Node) -> Node {
        if let Some(&known) = self.nodes.get(&node) {
            return known;
        }
        let settled = |options: &[(Paths, Node)]| {
            let narrowing = self.narrowing?;
            options.iter().find(|&&(paths, _)| narrowing.is_within(paths)).map(|&(_, option)| option)
        };
        let result = match graph[node].form.clone() {
            Form::Operation(operation, operands) => {
                let operands = self.nodes(graph, &operands);
                graph.operation(operation, operands, graph[node].ty)
            }
            Form::Choice(options) if let Some(option) = settled(&options) => self.node(graph, option),
            Form::Choice(options) => {
                let options = options.into_iter().map(|(paths, option)| (self.paths(paths), self.node(graph, option)));
                let options: Vec<_> = options.collect();
                graph.choice(options, graph[node].ty)
            }
            _ => node,
        };
        self.nodes.insert(node, result);
        result
    }

    pub fn nodes(&mut self, graph: &mut Graph, nodes: &[Node]) -> Vec<Node> {
        nodes.iter().map(|&node| self.node(graph, node)).collect()
    }
}
