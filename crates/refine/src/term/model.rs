//! Giving values to terms, and replacing variables in them.

use std::collections::BTreeMap;

use llvet_semantics::Bits;
use llvet_semantics::int::{Domain, Wide};
use rustc_hash::FxHashMap;

use super::{Node, Op, Oracle, Term};

/// An operation on constants.
pub(super) fn compute(op: Op, a: &Bits, b: &Bits) -> Bits {
    let (d, width) = (Wide::of(a), a.width());
    let truth = |value: bool| Bits::new(1, value.into());
    match op {
        Op::And => d.and(a, b),
        Op::Xor => d.xor(a, b),
        Op::Add => d.add(a, b),
        Op::Sub => d.sub(a, b),
        Op::Mul => d.mul(a, b),
        Op::UDiv if b.is_zero() => Bits::ones(width),
        Op::URem if b.is_zero() => a.clone(),
        Op::UDiv => d.udiv(a, b),
        Op::URem => d.urem(a, b),
        Op::Shl | Op::LShr if b.clamped() >= width => Bits::zero(width),
        Op::Shl => a.shl(b.clamped()),
        Op::LShr => a.lshr(b.clamped()),
        Op::AShr => a.ashr(b.clamped().min(width - 1)),
        Op::Eq => truth(a == b),
        Op::Ult => truth(d.ult(a, b)),
        Op::Slt => truth(d.slt(a, b)),
        Op::Concat => &a.resize(width + b.width()).shl(b.width()) | &b.resize(width + b.width()),
    }
}

/// Values for variables and oracles. Whatever it leaves out is zero.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub variables: FxHashMap<Term, Bits>,
    /// Each oracle's answers, by its argument as a constant.
    pub oracles: BTreeMap<Oracle, BTreeMap<Term, Bits>>,
}

/// Works out terms under a model, each once.
pub struct Evaluator<'m> {
    model: &'m Model,
    known: FxHashMap<Term, Bits>,
}

impl<'m> Evaluator<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, known: FxHashMap::default() }
    }

    pub fn holds(&mut self, term: Term) -> bool {
        !self.value(term).is_zero()
    }

    pub fn number(&mut self, term: Term) -> u64 {
        self.value(term).low_u64()
    }

    pub fn value(&mut self, term: Term) -> Bits {
        if let Some(bits) = self.known.get(&term) {
            return bits.clone();
        }
        let width = term.width();
        let or_zero = |bits: Option<Bits>| bits.unwrap_or_else(|| Bits::zero(width));
        let bits = match term.node() {
            Node::Constant(_) => return or_zero(term.value()),
            Node::Variable(_) => or_zero(self.model.variables.get(&term).cloned()),
            Node::Apply(oracle, argument) => {
                let argument = Term::constant(self.value(argument));
                or_zero(self.model.oracles.get(&oracle).and_then(|answers| answers.get(&argument)).cloned())
            }
            Node::Not(a) => !&self.value(a),
            Node::Binary(op, a, b) => compute(op, &self.value(a), &self.value(b)),
            Node::Ite(c, a, b) => {
                let taken = if self.holds(c) { a } else { b };
                self.value(taken)
            }
            Node::Extract(a, low) => self.value(a).lshr(low).resize(width),
            Node::SignExtend(a) => self.value(a).resize_signed(width),
        };
        self.known.insert(term, bits.clone());
        bits
    }
}

/// Replaces variables and oracles' answers, each once however many terms it is applied to.
pub struct Substitution<F> {
    /// Terms that contain none of these roles are left alone; `None` visits all.
    roles: Option<u8>,
    replace: F,
    done: FxHashMap<Term, Term>,
}

impl<F: FnMut(Term) -> Term> Substitution<F> {
    /// `replace` is given each variable of one of `roles`, and each application that contains one, operands done.
    pub fn new(roles: Option<u8>, replace: F) -> Self {
        Self { roles, replace, done: FxHashMap::default() }
    }

    pub fn apply(&mut self, term: Term) -> Term {
        if self.roles.is_some_and(|roles| !term.contains(roles)) {
            return term;
        }
        if let Some(&done) = self.done.get(&term) {
            return done;
        }
        let mut result = term.rebuild(|operand| self.apply(operand));
        if matches!(term.node(), Node::Variable(_) | Node::Apply(..)) {
            result = (self.replace)(result);
        }
        self.done.insert(term, result);
        result
    }
}

impl Term {
    /// With each variable of one of `roles` replaced.
    pub fn replace(self, roles: u8, mut replace: impl FnMut(Term) -> Term) -> Term {
        Substitution::new(Some(roles), |leaf: Term| if leaf.is_variable() { replace(leaf) } else { leaf }).apply(self)
    }

    pub fn is_variable(self) -> bool {
        matches!(self.node(), Node::Variable(_))
    }
}
