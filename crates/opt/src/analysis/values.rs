//! Works out the [`Fact`] about a value at a place, from its definition and the conditions that hold there.

use llvet_ir::{CastOp, Inst, InstKind, Value};
use llvet_semantics::Bits;
use llvet_semantics::decoded::ValueContract;

use super::conditions::{Condition, Conditions};
use super::fact::Fact;
use super::flow::Flow;
use crate::body::Body;
use crate::pattern::{Literal, Op, predicate};

/// How many definitions deep a question looks.
pub(crate) const DEEPEST: u32 = 4;
/// The most entries of a phi that is looked through.
const MOST_ENTRIES: usize = 4;

/// One place's view of the function's values.
#[derive(Clone, Copy)]
pub(crate) struct Values<'v, 'a> {
    pub body: &'v Body<'a>,
    pub flow: &'v Flow,
    pub conditions: &'v Conditions,
}

impl Values<'_, '_> {
    /// The fact about `value`, if that is a scalar integer of up to 64 bits.
    pub fn fact(self, value: Value) -> Option<Fact> {
        self.fact_at(value, 0)
    }

    fn fact_at(self, value: Value, depth: u32) -> Option<Fact> {
        let width = self.body.width(value)?;
        if let Some(literal) = self.body.literal(value) {
            return Some(Fact::exactly(literal));
        }
        let computed = if depth < DEEPEST { self.computed(value, width, depth + 1) } else { None };
        let fact = computed.or_else(|| self.declared(value)).unwrap_or(Fact::unknown(width));
        Some(self.conditions.about(value).fold(fact, |fact, it| self.narrowed(fact, it, depth).unwrap_or(fact)))
    }

    fn narrowed(self, fact: Fact, condition: Condition, depth: u32) -> Option<Fact> {
        match condition {
            Condition::Truth(_, truth) => Some(boolean(truth)),
            Condition::Masked { mask, bits, .. } => Some(fact.both(Fact::masked(fact.bits.width, mask, bits))),
            Condition::Compare(_, _, other) if depth >= DEEPEST && other.as_constant().is_none() => None,
            Condition::Compare(predicate, _, other) => fact.given(predicate, self.fact_at(other, shallow(depth + 1))?),
        }
    }

    fn computed(self, value: Value, width: u32, depth: u32) -> Option<Fact> {
        let (of, flags) = (|operand| self.fact_at(operand, depth), self.body.flags(value));
        match self.body.op(value) {
            Op::Binary(op, a, b) => Some(Fact::binary(op, flags, of(a)?, of(b)?)),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), operand) => {
                Some(of(operand)?.cast(op, flags, width))
            }
            Op::Compare(predicate, a, b) => {
                let stated = self.conditions.about(a).find_map(|condition| match condition {
                    Condition::Compare(known, _, other) if other == b && known == predicate => Some(true),
                    Condition::Compare(known, _, other) if other == b => {
                        (known == predicate::inverse(predicate)).then_some(false)
                    }
                    _ => None,
                });
                stated.or_else(|| Fact::compare(predicate, of(a)?, of(b)?)).map(boolean)
            }
            Op::Select(_, a, b) => Some(of(a)?.either(of(b)?)),
            _ => self.merged(value.as_inst()?, depth),
        }
    }

    /// A phi that closes a cycle is not looked through: its entries are from another round than the conditions.
    fn merged(self, phi: Inst, depth: u32) -> Option<Fact> {
        let InstKind::Phi { incoming } = &self.body[phi].kind else { return None };
        if incoming.len() > MOST_ENTRIES || self.flow.heads_cycle(self.body.block_of(phi)) {
            return None;
        }
        incoming.iter().map(|entry| self.fact_at(entry.0, shallow(depth))).reduce(|a, b| Some(a?.either(b?)))?
    }

    /// From a `range` attribute or `!range` metadata.
    fn declared(self, value: Value) -> Option<Fact> {
        let width = self.body.width(value)?;
        let literal = |bound: &Bits| Literal { width, bits: bound.low_u64() };
        let contract = self.body.value_contract(value);
        let ranges = contract.ranges.iter().find(|ranges| ranges.applies_to(width))?;
        let pieces = ranges.bounds.iter().map(|(lower, upper)| Fact::half_open(literal(lower), literal(upper)));
        pieces.reduce(Fact::either)
    }
}

/// The depth at which to go on where the search would fan out.
fn shallow(depth: u32) -> u32 {
    depth.max(DEEPEST - 1)
}

fn boolean(truth: bool) -> Fact {
    Fact::exactly(Literal { width: 1, bits: truth.into() })
}

impl Body<'_> {
    /// What attributes and metadata promise of `value` itself.
    fn value_contract(&self, value: Value) -> ValueContract {
        let mut contract = self.contract_of(value).value;
        if let Some(inst) = value.as_inst() {
            contract.add(&ValueContract::of_metadata(self.module, &self[inst].attachments));
        }
        contract
    }

    /// Whether `value` is plainly neither undef nor poison.
    pub fn is_well_defined(&self, value: Value) -> bool {
        let is_frozen = value.as_inst().is_some_and(|inst| matches!(self[inst].kind, InstKind::Freeze { .. }));
        is_frozen || self.literal(value).is_some() || self.value_contract(value).noundef
    }
}
