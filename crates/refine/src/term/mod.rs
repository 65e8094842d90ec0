//! Solver-neutral terms over bit vectors, simplified as they are built. A truth value is one bit wide.
//!
//! Terms are interned, so equal structure is equal identity. The table belongs to the thread: each check runs on a
//! thread of its own, and no term outlives it. Every operation is total, with SMT-LIB's values at the corners.

mod arithmetic;
mod deadline;
mod domain;
mod logic;
mod model;
mod slices;
#[cfg(test)]
pub mod tests;

use std::cell::RefCell;

use llvet_semantics::Bits;
use rustc_hash::{FxHashMap, FxHashSet};

pub use deadline::{tick, until};
pub use domain::Symbolic;
pub use model::{Evaluator, Model, Substitution};

/// A bit vector that may depend on variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

/// An operation on two terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    And,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    Shl,
    LShr,
    AShr,
    Eq,
    Ult,
    Slt,
    /// The first operand is the high part.
    Concat,
}

/// A function that the environment picks, such as the contents of the caller's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Oracle(u32);

/// The outermost structure of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u32),
    Variable(u32),
    Apply(Oracle, Term),
    Not(Term),
    Binary(Op, Term, Term),
    Ite(Term, Term, Term),
    /// The bits from this position up.
    Extract(Term, u32),
    SignExtend(Term),
}

/// Who picks a variable's value, and when. A counterexample is `∃ Free ∀ Frozen ∃ Late ∀ Picked`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An input, or a choice of the target's.
    Free = 0,
    /// A choice that the source makes once, as `freeze` does.
    Frozen = 1,
    /// What an observer picks after that: a place in memory, or another look at an undef result.
    Late = 2,
    /// One look at undef bits of the source's.
    Picked = 4,
    /// Undef bits that nothing has looked at yet. They are renamed at each use, and never reach a solver.
    Undef = 8,
}

/// The roles that the source controls.
pub const SOURCE_ROLES: u8 = Role::Frozen as u8 | Role::Picked as u8;
/// Set in a term that applies an oracle.
pub const ORACLES: u8 = 16;

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    width: u32,
    /// The roles of the variables within, and [`ORACLES`].
    contents: u8,
}

struct Table {
    entries: Vec<Entry>,
    interned: FxHashMap<(Node, u32), Term>,
    values: Vec<Bits>,
    constants: FxHashMap<Bits, Term>,
    /// For each variable, its origin and the first variable that it is a twin of.
    origins: Vec<(Option<Term>, Option<Term>)>,
    oracles: FxHashMap<(String, u32, u32), Oracle>,
}

impl Default for Table {
    /// False and true come first, so that [`Term::truth`] need not look them up.
    fn default() -> Self {
        let (entries, interned, values, constants, origins, oracles) = Default::default();
        let mut table = Self { entries, interned, values, constants, origins, oracles };
        table.constant(Bits::zero(1));
        table.constant(Bits::ones(1));
        table
    }
}

impl Table {
    fn constant(&mut self, bits: Bits) -> Term {
        if let Some(&term) = self.constants.get(&bits) {
            return term;
        }
        let term = self.push(Node::Constant(self.values.len() as u32), bits.width(), 0);
        self.values.push(bits.clone());
        self.constants.insert(bits, term);
        term
    }

    fn push(&mut self, node: Node, width: u32, contents: u8) -> Term {
        self.entries.push(Entry { node, width, contents });
        Term(self.entries.len() as u32 - 1)
    }
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

impl Node {
    /// The terms directly below.
    pub fn operands(self) -> impl Iterator<Item = Term> {
        let operands = match self {
            Self::Constant(_) | Self::Variable(_) => [None; 3],
            Self::Apply(_, a) | Self::Not(a) | Self::Extract(a, _) | Self::SignExtend(a) => [Some(a), None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None],
            Self::Ite(c, a, b) => [Some(c), Some(a), Some(b)],
        };
        operands.into_iter().flatten()
    }
}

impl Oracle {
    /// The function of this name and these widths.
    pub fn named(name: &str, argument: u32, result: u32) -> Self {
        TABLE.with_borrow_mut(|table| {
            let next = Self(table.oracles.len() as u32);
            *table.oracles.entry((name.to_owned(), argument, result)).or_insert(next)
        })
    }
}

impl Term {
    /// How many terms this thread has made.
    pub fn count() -> usize {
        TABLE.with_borrow(|table| table.entries.len())
    }

    /// Frees them all. None may be used afterwards.
    pub fn forget_all() {
        TABLE.take();
    }

    fn intern(node: Node, width: u32) -> Self {
        tick();
        TABLE.with_borrow_mut(|table| {
            if let Some(&term) = table.interned.get(&(node, width)) {
                return term;
            }
            let own = if matches!(node, Node::Apply(..)) { ORACLES } else { 0 };
            let contents = node.operands().fold(own, |all, term| all | table.entries[term.index()].contents);
            let term = table.push(node, width, contents);
            table.interned.insert((node, width), term);
            term
        })
    }

    pub fn constant(bits: Bits) -> Self {
        tick();
        TABLE.with_borrow_mut(|table| table.constant(bits))
    }

    /// The low `width` bits of `value`.
    pub fn number(width: u32, value: u64) -> Self {
        Self::constant(Bits::new(width, value.into()))
    }

    /// `value`, sign-extended or truncated to `width` bits.
    pub fn signed(width: u32, value: i64) -> Self {
        Self::constant(Bits::new(64, (value as u64).into()).resize_signed(width))
    }

    pub fn zero(width: u32) -> Self {
        Self::number(width, 0)
    }

    pub fn ones(width: u32) -> Self {
        Self::constant(Bits::ones(width))
    }

    pub fn truth(value: bool) -> Self {
        tick();
        Self(value.into())
    }

    /// A new input.
    pub fn input(width: u32) -> Self {
        Self::variable(width, Role::Free, None)
    }

    /// A new variable. Choices with the same `origin` on the two sides are likely to correspond.
    pub fn variable(width: u32, role: Role, origin: Option<Term>) -> Self {
        TABLE.with_borrow_mut(|table| {
            table.origins.push((origin, None));
            table.push(Node::Variable(table.origins.len() as u32 - 1), width, role as u8)
        })
    }

    /// A new variable like this one, in another role.
    pub fn twin(self, role: Role) -> Self {
        let (twin, ancestor) = (Self::variable(self.width(), role, self.origin()), self.ancestor());
        TABLE.with_borrow_mut(|table| table.origins.last_mut().expect("it was just made").1 = Some(ancestor));
        twin
    }

    /// The first variable that this is a twin of, or else itself.
    pub fn ancestor(self) -> Self {
        let Node::Variable(number) = self.node() else { return self };
        TABLE.with_borrow(|table| table.origins[number as usize].1).unwrap_or(self)
    }

    /// What the environment's function `name` gives for `arguments`.
    pub fn ask(name: &str, arguments: &[Term], width: u32) -> Self {
        let argument = arguments.iter().copied().reduce(Self::concat).unwrap_or_else(|| Self::zero(1));
        Self::intern(Node::Apply(Oracle::named(name, argument.width(), width), argument), width)
    }

    fn entry(self) -> Entry {
        TABLE.with_borrow(|table| table.entries[self.index()])
    }

    /// Its number, which is greater than those of its operands.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn node(self) -> Node {
        self.entry().node
    }

    pub fn width(self) -> u32 {
        self.entry().width
    }

    /// Whether it contains a variable of any of `roles`, a set of [`Role`]s and [`ORACLES`].
    pub fn contains(self, roles: u8) -> bool {
        self.entry().contents & roles != 0
    }

    pub fn has(self, role: Role) -> bool {
        self.contains(role as u8)
    }

    /// The origin of a variable that stands for a choice.
    pub fn origin(self) -> Option<Term> {
        let Node::Variable(number) = self.node() else { return None };
        TABLE.with_borrow(|table| table.origins[number as usize].0)
    }

    /// Its value, if it is a constant.
    pub fn value(self) -> Option<Bits> {
        let Node::Constant(number) = self.node() else { return None };
        Some(TABLE.with_borrow(|table| table.values[number as usize].clone()))
    }

    /// Its value, if it is a constant that fits.
    pub fn small_value(self) -> Option<u64> {
        self.value().filter(|bits| bits.significant_bits() <= 64).map(|bits| bits.low_u64())
    }

    pub fn is_constant(self) -> bool {
        matches!(self.node(), Node::Constant(_))
    }

    fn is_constant_that(self, test: impl FnOnce(&Bits) -> bool) -> bool {
        TABLE.with_borrow(|table| match table.entries[self.index()].node {
            Node::Constant(number) => test(&table.values[number as usize]),
            _ => false,
        })
    }

    /// Whether it is the constant zero, or false.
    pub fn is_never(self) -> bool {
        self.is_constant_that(Bits::is_zero)
    }

    /// Whether it is the constant with every bit set, or true.
    pub fn is_always(self) -> bool {
        self.is_constant_that(|bits| bits.count_ones() == bits.width())
    }

    /// The operands, if its outermost operation is `op`.
    pub fn split(self, op: Op) -> Option<(Term, Term)> {
        match self.node() {
            Node::Binary(found, a, b) if found == op => Some((a, b)),
            _ => None,
        }
    }

    /// Every term within `roots`, operands first.
    pub fn within(roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let mut pending: Vec<Term> = roots.into_iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(term) = pending.pop() {
            tick();
            if seen.insert(term) {
                pending.extend(term.node().operands());
            }
        }
        let mut terms: Vec<Term> = seen.into_iter().collect();
        terms.sort_unstable();
        terms
    }

    /// The same operation on other operands, simplified afresh.
    pub fn rebuild(self, mut map: impl FnMut(Term) -> Term) -> Term {
        match self.node() {
            Node::Constant(_) | Node::Variable(_) => self,
            Node::Apply(oracle, a) => Self::intern(Node::Apply(oracle, map(a)), self.width()),
            Node::Not(a) => !map(a),
            Node::Extract(a, low) => map(a).extract(low, self.width()),
            Node::SignExtend(a) => map(a).resize_signed(self.width()),
            Node::Ite(c, a, b) => match map(c) {
                c if c.is_constant() => map(if c.is_always() { a } else { b }),
                c => c.ite(map(a), map(b)),
            },
            Node::Binary(op, a, b) => match (map(a), map(b)) {
                same if same == (a, b) => self,
                (a, b) => Self::binary(op, a, b),
            },
        }
    }

    pub fn binary(op: Op, a: Term, b: Term) -> Term {
        match op {
            Op::And => a & b,
            Op::Xor => a ^ b,
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::UDiv => a.udiv(b),
            Op::URem => a.urem(b),
            Op::Shl | Op::LShr | Op::AShr => a.shift(op, b),
            Op::Eq => a.equals(b),
            Op::Ult => a.ult(b),
            Op::Slt => a.slt(b),
            Op::Concat => a.concat(b),
        }
    }

    /// The operation as it stands, unless both operands are constants.
    fn plain(op: Op, a: Term, b: Term) -> Term {
        debug_assert!(op == Op::Concat || a.width() == b.width());
        if let (Some(a), Some(b)) = (a.value(), b.value()) {
            return Self::constant(model::compute(op, &a, &b));
        }
        let width = match op {
            Op::Eq | Op::Ult | Op::Slt => 1,
            Op::Concat => a.width() + b.width(),
            _ => a.width(),
        };
        let commutes = matches!(op, Op::And | Op::Xor | Op::Add | Op::Mul | Op::Eq);
        let (a, b) = if commutes { ordered(a, b) } else { (a, b) };
        Self::intern(Node::Binary(op, a, b), width)
    }
}

/// The operands of a commutative operation in their canonical order, with a constant last.
pub fn ordered(a: Term, b: Term) -> (Term, Term) {
    if (a.is_constant(), a) <= (b.is_constant(), b) { (a, b) } else { (b, a) }
}
