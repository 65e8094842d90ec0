//! An instruction as a peephole rule sees it, and what a rule may make of it.

use std::cell::{OnceCell, RefCell};

use llvet_ir::{BinaryOp, Flags, Inst, InstKind, Value};
use smallvec::SmallVec;

use crate::analysis::conditions::Conditions;
use crate::analysis::fact::Fact;
use crate::analysis::flow::Flow;
use crate::analysis::values::Values;
use crate::body::Body;
use crate::pattern::{Literal, Op};

pub(crate) enum Rewrite {
    /// Its users take this value instead.
    Value(Value),
    /// It becomes another operation of the same type.
    Inst(InstKind, Flags),
}

impl Rewrite {
    pub fn op(op: Op, flags: Flags) -> Option<Self> {
        Some(Self::Inst(op.kind(), flags))
    }
}

/// The facts that rules have asked for so far.
type Answers = SmallVec<[(Value, Option<Fact>); 3]>;

pub(crate) struct Site<'s, 'a> {
    pub body: &'s mut Body<'a>,
    flow: &'s Flow,
    pub inst: Inst,
    pub op: Op,
    pub flags: Flags,
    /// The condition of the `select` that alone uses the instruction, and the value for which it does.
    assumed: Option<(Value, bool)>,
    conditions: OnceCell<Conditions>,
    facts: RefCell<Answers>,
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn new(body: &'s mut Body<'a>, flow: &'s Flow, inst: Inst, assumed: Option<(Value, bool)>) -> Self {
        let (op, flags) = (body.op(inst.into()), body[inst].flags);
        Self { body, flow, inst, op, flags, assumed, conditions: OnceCell::new(), facts: RefCell::default() }
    }

    /// What holds of `value` wherever the instruction's result matters.
    pub fn fact(&self, value: Value) -> Option<Fact> {
        self.body.width(value)?;
        if let Some(known) = self.facts.borrow().iter().find(|entry| entry.0 == value) {
            return known.1;
        }
        let conditions = self.conditions.get_or_init(|| {
            let mut conditions = Conditions::of_block(self.body, self.flow, self.body.block_of(self.inst));
            self.assumed.into_iter().for_each(|(condition, truth)| conditions.add_for_arm(self.body, condition, truth));
            conditions
        });
        let fact = Values { body: self.body, flow: self.flow, conditions }.fact(value);
        self.facts.borrow_mut().push((value, fact));
        fact
    }

    pub fn is_non_negative(&self, value: Value) -> bool {
        self.fact(value).is_some_and(Fact::is_non_negative)
    }

    /// A binary operation whose second operand is a literal.
    pub fn with_literal(&self, value: impl Into<Value>) -> Option<(BinaryOp, Value, Literal)> {
        let Op::Binary(op, a, b) = self.body.op(value.into()) else { return None };
        Some((op, a, self.body.literal(b)?))
    }

    /// `x + literal` with its no-wrap flags. An `or disjoint` is an addition that cannot carry.
    pub fn as_addition(&self, value: Value) -> Option<(Value, Literal, Flags)> {
        match (self.with_literal(value)?, self.body.flags(value)) {
            ((BinaryOp::Add, x, literal), flags) => Some((x, literal, flags)),
            ((BinaryOp::Or, x, literal), Flags::DISJOINT) => Some((x, literal, Flags::NUW | Flags::NSW)),
            _ => None,
        }
    }

    /// An integer of the type of `like`.
    pub fn int(&mut self, like: impl Into<Value>, number: i128) -> Value {
        self.body.int(self.body.type_of(like.into()), number)
    }

    pub fn becomes_int(&mut self, number: i128) -> Option<Rewrite> {
        Some(Rewrite::Value(self.int(self.inst, number)))
    }

    /// The same operation with more flags, unless it has them all.
    pub fn gains(&self, flags: Flags) -> Option<Rewrite> {
        (!self.flags.contains(flags)).then(|| Rewrite::Inst(self.op.kind(), self.flags | flags))
    }
}
