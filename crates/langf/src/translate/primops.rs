//! The primops. Arithmetic works on tagged words, and wraps: it carries no `nsw` or `nuw`.

use llvet_builder::{BinaryOp, IntPredicate, Type, Value};

use super::checks::Wanted;
use super::words::{raw, tagged};
use super::{Result, Translator, WORD};
use crate::primitive::{Primop, Runtime};
use crate::program::Atom;

impl Translator<'_> {
    pub(super) fn primop(&mut self, primop: Primop, args: &[Atom]) -> Result<Value> {
        let (a, b) = (args[0], args[args.len() - 1]);
        self.check_operands(primop, a, b)?;
        match primop {
            Primop::IntAdd => {
                // Either constant folds with the tag's removal.
                let (a, b) = if matches!(b, Atom::Integer(_)) { (b, a) } else { (a, b) };
                let (a, b) = (self.doubled(a)?, self.bits(b)?);
                self.b.binary(BinaryOp::Add, a, b)
            }
            Primop::IntSub => {
                let (a, b) = (self.bits(a)?, self.bits(b)?);
                self.restoring_tag(BinaryOp::Sub, a, b)
            }
            Primop::IntMul => {
                let (a, b) = (self.doubled(a)?, self.untagged(b)?);
                self.restoring_tag(BinaryOp::Mul, a, b)
            }
            Primop::IntNeg => self.bits(a).and_then(|a| self.b.binary(BinaryOp::Sub, raw(2), a)),
            Primop::IntDiv => self.divide(BinaryOp::SDiv, a, b),
            Primop::IntMod => self.divide(BinaryOp::SRem, a, b),
            Primop::IntLt => self.compare(IntPredicate::Slt, a, b),
            Primop::IntLte => self.compare(IntPredicate::Sle, a, b),
            Primop::UIntLt => self.compare(IntPredicate::Ult, a, b),
            Primop::IntEq => self.compare(IntPredicate::Eq, a, b),
            Primop::IntNEq => self.compare(IntPredicate::Ne, a, b),
            Primop::Boxed => self.bits(a).and_then(|bits| self.has_tag(IntPredicate::Eq, bits)),
            Primop::StrSize => self.word(a).and_then(|string| self.b.load(Type::I64, string)),
            Primop::StrSub => self.byte_of(a, b),
            Primop::RefNew => {
                let cell = self.allocate(args)?;
                self.note_reference(cell).map(|()| cell)
            }
            Primop::RefDeref => self.load_field(a, 0),
            Primop::RefAssign => {
                let (cell, contents) = (self.word(a)?, self.word(b)?);
                self.b.store(contents, cell).map(|()| tagged(0))
            }
        }
    }

    /// For a primop of one operand, `b` is `a`.
    fn check_operands(&mut self, primop: Primop, a: Atom, b: Atom) -> Result {
        match primop {
            Primop::Boxed | Primop::RefNew => Ok(()),
            Primop::IntEq | Primop::IntNEq => self.check_comparable(a, b),
            Primop::StrSize => self.check(a, Wanted::String),
            Primop::StrSub => self.check(a, Wanted::String).and_then(|()| self.check(b, Wanted::Integer)),
            Primop::RefDeref | Primop::RefAssign => self.check(a, Wanted::Reference),
            _ => self.check(a, Wanted::Integer).and_then(|()| self.check(b, Wanted::Integer)),
        }
    }

    /// Compares a word's lowest bit with zero: `Ne` holds of an integer, and `Eq` of anything else.
    pub(super) fn has_tag(&mut self, predicate: IntPredicate, bits: Value) -> Result<Value> {
        let tag = self.b.binary(BinaryOp::And, bits, raw(1))?;
        self.b.icmp(predicate, tag, raw(0))
    }

    fn restoring_tag(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        let doubled = self.b.binary(op, a, b)?;
        self.b.binary(BinaryOp::Add, doubled, raw(1))
    }

    fn compare(&mut self, predicate: IntPredicate, a: Atom, b: Atom) -> Result<Value> {
        let (a, b) = (self.bits(a)?, self.bits(b)?);
        self.b.icmp(predicate, a, b)
    }

    /// The operands have 63 bits, so the division cannot overflow.
    fn divide(&mut self, op: BinaryOp, a: Atom, b: Atom) -> Result<Value> {
        if !matches!(b, Atom::Integer(divisor) if divisor != 0) {
            let is_nonzero = self.compare(IntPredicate::Ne, b, Atom::Integer(0))?;
            self.fail_unless(is_nonzero, "division by zero")?;
        }
        let (a, b) = (self.untagged(a)?, self.untagged(b)?);
        let result = self.b.binary(op, a, b)?;
        self.tag(result)
    }

    fn byte_of(&mut self, string: Atom, index: Atom) -> Result<Value> {
        let (string, tagged_index) = (self.word(string)?, self.bits(index)?);
        let length = self.b.load(Type::I64, string)?;
        let is_inside = self.b.icmp(IntPredicate::Ult, tagged_index, length)?;
        self.fail_unless(is_inside, "index out of range")?;
        let (bytes, index) = (self.field(string, 1)?, self.untagged(index)?);
        let address = self.b.gep(Type::I8, bytes, &[index])?;
        let byte = self.b.load(Type::I8, address)?;
        self.widen_and_tag(byte)
    }

    fn fail_unless(&mut self, holds: Value, message: &'static str) -> Result {
        let (failed, passed) = (self.new_block("failed")?, self.new_block("passed")?);
        self.b.cond_br(holds, passed, failed)?;
        self.b.switch_to(failed)?;
        let message = [self.literal(message.as_bytes())?];
        let fail = self.external(Runtime::Fail.name(), WORD, &message)?;
        self.b.call(fail, &message)?;
        self.b.unreachable()?;
        self.b.switch_to(passed)
    }
}
