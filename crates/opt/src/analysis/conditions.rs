//! The comparisons that are known to hold at a place: those of dominating branches, and of a `select` around it.

use llvet_ir::{BinaryOp, Block, Flags, InstKind, IntPredicate, Value};
use smallvec::SmallVec;

use super::flow::{Flow, MOST_EDGES};
use crate::body::Body;
use crate::pattern::{Op, predicate};

/// How many dominating branches are looked at.
const MOST_GUARDS: usize = 8;
/// How deep a condition is taken apart, and a value searched for undef.
const DEEPEST: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    /// An `i1` has this value.
    Truth(Value, bool),
    Compare(IntPredicate, Value, Value),
    /// `subject & mask == bits`
    Masked {
        subject: Value,
        mask: u64,
        bits: u64,
    },
}

impl Condition {
    /// The value that it tells something about.
    #[inline]
    pub fn subject(self) -> Value {
        let (Self::Truth(subject, _) | Self::Compare(_, subject, _) | Self::Masked { subject, .. }) = self;
        subject
    }
}

#[derive(Default)]
pub(crate) struct Conditions(SmallVec<[Condition; 16]>);

impl Conditions {
    /// Those that hold throughout `block`. A branch on undef is undefined, so they hold for every choice of undef bits.
    pub fn of_block(body: &Body, flow: &Flow, block: Block) -> Self {
        let mut conditions = Self::default();
        for (from, to) in flow.guards(block).take(MOST_GUARDS) {
            match &body[body.terminator(from)].kind {
                &InstKind::CondBr { condition, if_true, .. } => conditions.add(body, condition, if_true == to, 0),
                InstKind::Switch { value, cases, .. } if cases.len() <= MOST_EDGES => {
                    let case = cases.iter().find(|case| case.1 == to);
                    conditions.0.extend(case.map(|case| Condition::Compare(IntPredicate::Eq, *value, case.0.into())));
                }
                _ => {}
            }
        }
        conditions
    }

    /// Adds what holds when a `select` takes one arm. Each use of undef may see another value, so the condition tells
    /// nothing about a value that may be undef.
    pub fn add_for_arm(&mut self, body: &Body, condition: Value, truth: bool) {
        let mut added = Self::default();
        added.add(body, condition, truth, 0);
        self.0.extend(added.0.into_iter().filter(|it| is_never_undef(body, it.subject(), 0)));
    }

    fn add(&mut self, body: &Body, condition: Value, truth: bool, depth: u32) {
        self.0.push(Condition::Truth(condition, truth));
        if let Op::Compare(stated, a, b) = body.op(condition) {
            let holding = if truth { stated } else { predicate::inverse(stated) };
            let other_sign = body.flags(condition).contains(Flags::SAMESIGN).then(|| predicate::other_sign(holding));
            for it in std::iter::once(holding).chain(other_sign) {
                self.0.push(Condition::Compare(it, a, b));
                self.0.extend(b.as_constant().is_none().then(|| Condition::Compare(predicate::swapped(it), b, a)));
            }
            if let (IntPredicate::Eq, Op::Binary(BinaryOp::And, subject, mask)) = (holding, body.op(a))
                && let (Some(mask), Some(bits)) = (body.literal(mask), body.literal(b))
            {
                self.0.push(Condition::Masked { subject, mask: mask.bits, bits: bits.bits });
            }
        } else if depth < DEEPEST {
            if let Some(operand) = body.negated(condition) {
                self.add(body, operand, !truth, depth + 1);
            } else if let Some((_, a, b)) = body.logical(condition).filter(|it| (it.0 == BinaryOp::And) == truth) {
                self.add(body, a, truth, depth + 1);
                self.add(body, b, truth, depth + 1);
            }
        }
    }

    pub fn about(&self, value: Value) -> impl Iterator<Item = Condition> {
        self.0.iter().filter(move |condition| condition.subject() == value).copied()
    }
}

/// Whether every use of `value` sees the same. It may still be poison.
fn is_never_undef(body: &Body, value: Value, depth: u32) -> bool {
    let all = |operands: &[Value]| depth < DEEPEST && operands.iter().all(|&it| is_never_undef(body, it, depth + 1));
    match body.op(value) {
        Op::Binary(op, a, b) if !op.is_float() => all(&[a, b]),
        Op::Compare(_, a, b) => all(&[a, b]),
        Op::Cast(_, operand) => all(&[operand]),
        Op::Select(condition, a, b) => all(&[condition, a, b]),
        _ => body.is_well_defined(value),
    }
}
