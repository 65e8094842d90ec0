//! The three forms that a value takes inside a fragment, and the conversions between them.
//!
//! A value is converted where it is used, and the result is never kept: an `i64` made from a pointer would not be
//! relocated.

use llvet_builder::{BinaryOp, CastOp, IntPredicate, Type, Value};

use super::{Result, Translator, WORD};
use crate::program::Atom;

pub(super) fn raw(number: i64) -> Value {
    Value::int(Type::I64, number.into())
}

/// The word of the integer `number`.
pub(super) fn tagged(number: i64) -> Value {
    raw(number << 1 | 1)
}

impl Translator<'_> {
    /// An atom in whatever form it has.
    pub(super) fn value(&mut self, atom: Atom) -> Result<Value> {
        match atom {
            Atom::Variable(index) => self.variable(index),
            Atom::Integer(number) => Ok(tagged(number)),
            Atom::String(index) => self.literal(&self.program.strings[index]),
            Atom::Label(function) => self.label(function),
        }
    }

    /// An atom as a tagged `i64`.
    pub(super) fn bits(&mut self, atom: Atom) -> Result<Value> {
        let value = self.value(atom)?;
        match value.ty() {
            Type::I64 => Ok(value),
            Type::I1 => self.widen_and_tag(value),
            _ => self.b.cast(CastOp::PtrToInt, value, Type::I64),
        }
    }

    /// An atom as a `WORD`.
    pub(super) fn word(&mut self, atom: Atom) -> Result<Value> {
        let value = self.value(atom)?;
        if value.ty() == WORD {
            return Ok(value);
        }
        let bits = self.bits(atom)?;
        self.b.cast(CastOp::IntToPtr, bits, WORD)
    }

    pub(super) fn words(&mut self, atoms: &[Atom]) -> Result<Vec<Value>> {
        atoms.iter().map(|&atom| self.word(atom)).collect()
    }

    /// A boolean as an `i1`.
    pub(super) fn bit(&mut self, atom: Atom) -> Result<Value> {
        let value = self.value(atom)?;
        if value.ty() == Type::I1 {
            return Ok(value);
        }
        let bits = self.bits(atom)?;
        self.b.icmp(IntPredicate::Eq, bits, tagged(1))
    }

    /// An integer without its tag.
    pub(super) fn untagged(&mut self, atom: Atom) -> Result<Value> {
        if let Atom::Integer(number) = atom {
            return Ok(raw(number));
        }
        let bits = self.bits(atom)?;
        self.b.binary(BinaryOp::AShr, bits, raw(1))
    }

    /// Twice an integer: its word less the tag.
    pub(super) fn doubled(&mut self, atom: Atom) -> Result<Value> {
        if let Atom::Integer(number) = atom {
            return Ok(raw(number << 1));
        }
        let bits = self.bits(atom)?;
        self.b.binary(BinaryOp::Sub, bits, raw(1))
    }

    pub(super) fn tag(&mut self, number: Value) -> Result<Value> {
        let doubled = self.b.binary(BinaryOp::Shl, number, raw(1))?;
        self.b.binary(BinaryOp::Add, doubled, raw(1))
    }

    pub(super) fn widen_and_tag(&mut self, narrow: Value) -> Result<Value> {
        let number = self.b.cast(CastOp::ZExt, narrow, Type::I64)?;
        self.tag(number)
    }

    /// The address of word `index` of a tuple or an array.
    pub(super) fn field(&mut self, base: Value, index: usize) -> Result<Value> {
        if index == 0 { Ok(base) } else { self.b.gep(WORD, base, &[raw(index as i64)]) }
    }
}
