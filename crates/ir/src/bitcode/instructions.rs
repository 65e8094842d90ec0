//! Decodes one instruction: the choice by code, and those that compute a value or end a block.

use super::body::Operation;
use super::error::{Step, damaged, unknown};
use super::record::{self, Fields};
use super::values::{Operand, Written};
use super::{Reader, operators};
use crate::{Block, Clause, InstKind, Type, Value};

const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE: u64 = 8;
const RET: u64 = 10;
const BR: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VA_ARG: u64 = 23;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARISON: u64 = 28;
const SELECT: u64 = 29;
const INDIRECT_BR: u64 = 31;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const UNTYPED_ATOMIC_RMW: u64 = 38;
const RESUME: u64 = 39;
const ATOMIC_LOAD: u64 = 41;
const GEP: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDING_PAD: u64 = 47;
const CLEANUP_RET: u64 = 48;
const CATCH_RET: u64 = 49;
const CATCH_PAD: u64 = 50;
const CLEANUP_PAD: u64 = 51;
const CATCH_SWITCH: u64 = 52;
const UNARY: u64 = 56;
const CALL_BR: u64 = 57;
const FREEZE: u64 = 58;
const ATOMIC_RMW: u64 = 59;

impl Reader<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<Operation> {
        match code {
            LOAD | ATOMIC_LOAD => self.load(fields, code == ATOMIC_LOAD),
            STORE | ATOMIC_STORE => self.store(fields, code == ATOMIC_STORE),
            ALLOCA => self.alloca(fields),
            GEP => self.gep(fields),
            FENCE => self.fence(fields),
            CMPXCHG => self.compare_exchange(fields),
            ATOMIC_RMW | UNTYPED_ATOMIC_RMW => self.read_modify_write(fields, code == ATOMIC_RMW),
            CALL => self.call(fields),
            INVOKE => self.invoke(fields),
            CALL_BR => self.call_branch(fields),
            BINARY | UNARY | CAST | COMPARISON | SELECT => self.arithmetic(code, fields)?.with_flags(fields.or_zero()),
            PHI => self.phi(fields),
            FREEZE => self.operand(fields).map(|it| Operation::like(InstKind::Freeze { value: it.value }, it)),
            VA_ARG => {
                let list = self.typed_operand(fields)?;
                Ok(Operation::of_type(InstKind::VaArg { list }, self.ty(fields)?))
            }
            EXTRACT_ELEMENT | INSERT_ELEMENT | SHUFFLE => self.on_lanes(code, fields),
            EXTRACT_VALUE => self.extract_value(fields),
            INSERT_VALUE => {
                let (aggregate, element) = (self.operand(fields)?, self.operand(fields)?.value);
                let kind = InstKind::InsertValue { aggregate: aggregate.value, element, indices: indices(fields)? };
                Ok(Operation::like(kind, aggregate))
            }
            LANDING_PAD => self.landing_pad(fields),
            CATCH_PAD | CLEANUP_PAD | CATCH_SWITCH => Ok(Operation::giving(self.funclet(code, fields)?, Type::TOKEN)),
            _ => self.terminator(code, fields).map(Operation::effect),
        }
    }

    /// An operand after its type.
    fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Step<Value> {
        let ty = self.ty(fields)?.ty;
        self.operand_of(fields, ty)
    }

    /// The operations that end in optional flags.
    #[inline]
    fn arithmetic(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<Operation> {
        let first = self.operand(fields)?;
        Ok(match code {
            UNARY => Operation::like(operators::negation(fields.next()?, first.value)?, first),
            CAST => {
                let ty = self.ty(fields)?;
                Operation::of_type(InstKind::Cast { op: operators::cast(fields.next()?)?, value: first.value }, ty)
            }
            SELECT => {
                let (if_false, condition) = (self.operand_of(fields, first.ty)?, self.operand(fields)?.value);
                Operation::like(InstKind::Select { condition, if_true: first.value, if_false }, first)
            }
            COMPARISON => {
                let rhs = self.operand_of(fields, first.ty)?;
                let kind = operators::comparison(fields.next()?, first.value, rhs)?;
                Operation::giving(kind, self.module.types.with_shape_of(first.ty, Type::I1))
            }
            _ => {
                let (rhs, types) = (self.operand_of(fields, first.ty)?, &self.module.types);
                let op = operators::binary(fields.next()?, types.float_kind(types.scalar(first.ty)).is_some())?;
                Operation::like(InstKind::Binary { op, lhs: first.value, rhs }, first)
            }
        })
    }

    fn phi(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let ty = self.ty(fields)?;
        let mut incoming = Vec::with_capacity(fields.0.len() / 2);
        while fields.0.len() >= 2 {
            let id = self.absolute(record::signed(fields.next()?) as u64);
            incoming.push((self.value_of(id, ty.ty)?, self.label(fields)?));
        }
        Operation::of_type(InstKind::Phi { incoming }, ty).with_flags(fields.or_zero())
    }

    fn on_lanes(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<Operation> {
        let vector = self.operand(fields)?;
        let lane = self.module.types.scalar(vector.ty);
        Ok(match code {
            EXTRACT_ELEMENT => {
                let kind = InstKind::ExtractElement { vector: vector.value, index: self.operand(fields)?.value };
                Operation { written: self.written_at(vector, &[0]), ..Operation::giving(kind, lane) }
            }
            INSERT_ELEMENT => {
                let (element, index) = (self.operand_of(fields, lane)?, self.operand(fields)?.value);
                Operation::like(InstKind::InsertElement { vector: vector.value, element, index }, vector)
            }
            _ => {
                let rhs = self.operand_of(fields, vector.ty)?;
                let mask = self.defined_value(self.absolute(fields.next()?))?;
                let kind = InstKind::ShuffleVector { lhs: vector.value, rhs, mask: self.shuffle_mask(mask)? };
                // The written type has other lanes, but only its element is ever asked for.
                Operation { ty: self.module.types.with_shape_of(mask.ty, lane), ..Operation::like(kind, vector) }
            }
        })
    }

    fn extract_value(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (aggregate, indices) = (self.operand(fields)?, indices(fields)?);
        let Some(ty) = self.module.types.member_at(aggregate.ty, &indices) else {
            return damaged("'extractvalue' names a member that its operand does not have");
        };
        let written = self.written_at(aggregate, &indices);
        let kind = InstKind::ExtractValue { aggregate: aggregate.value, indices };
        Ok(Operation { written, ..Operation::giving(kind, ty) })
    }

    fn written_at(&self, aggregate: Operand, indices: &[u32]) -> Written {
        let whole = match (aggregate.written, indices) {
            (Written::Type(whole), _) => whole,
            (Written::PairOf(first), [0]) => return Written::Type(first),
            // A `getelementptr` on vectors gives its lanes' pointee.
            (pointer @ Written::PointerTo(_), _) => return pointer,
            _ => return Written::Plain,
        };
        let member = indices.iter().try_fold(whole, |outer, &index| Some(self.written_member(outer, Some(index))?.id));
        member.map_or(Written::Plain, Written::Type)
    }

    fn landing_pad(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (ty, cleanup, count) = (self.ty(fields)?, fields.flag()?, fields.next()?);
        let mut clause = |_| {
            let (is_filter, value) = (fields.flag()?, self.operand(fields)?.constant()?);
            Ok(if is_filter { Clause::Filter(value) } else { Clause::Catch(value) })
        };
        let clauses = (0..count).map(&mut clause).collect::<Step<_>>()?;
        Ok(Operation::of_type(InstKind::LandingPad { cleanup, clauses }, ty))
    }

    fn funclet(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<InstKind> {
        let parent = self.operand_of(fields, Type::TOKEN)?;
        if code == CATCH_SWITCH {
            let handlers = self.labels(fields.counted()?)?.into();
            return Ok(InstKind::CatchSwitch { parent, handlers, unwind: self.optional_label(fields)? });
        }
        let args = (0..fields.next()?).map(|_| Ok(self.operand(fields)?.value)).collect::<Step<_>>()?;
        Ok(if code == CATCH_PAD { InstKind::CatchPad { parent, args } } else { InstKind::CleanupPad { parent, args } })
    }

    pub(super) fn labels(&self, operands: &[u64]) -> Step<Vec<Block>> {
        operands.chunks(1).map(|operand| self.label(&mut Fields(operand))).collect()
    }

    fn optional_label(&self, fields: &mut Fields<'_>) -> Step<Option<Block>> {
        (!fields.is_empty()).then(|| self.label(fields)).transpose()
    }

    #[inline]
    fn terminator(&mut self, code: u64, fields: &mut Fields<'_>) -> Step<InstKind> {
        Ok(match code {
            RET if fields.is_empty() => InstKind::Ret { value: None },
            RET => InstKind::Ret { value: Some(self.operand(fields)?.value) },
            BR if fields.0.len() == 1 => InstKind::Br { target: self.label(fields)? },
            BR => InstKind::CondBr {
                if_true: self.label(fields)?,
                if_false: self.label(fields)?,
                condition: self.operand_of(fields, Type::I1)?,
            },
            SWITCH => {
                let (value, default) = (self.typed_operand(fields)?, self.label(fields)?);
                let mut cases = Vec::with_capacity(fields.0.len() / 2);
                while let Some(id) = fields.optional() {
                    cases.push((self.defined_value(id)?.constant()?, self.label(fields)?));
                }
                InstKind::Switch { value, default, cases }
            }
            INDIRECT_BR => {
                InstKind::IndirectBr { address: self.typed_operand(fields)?, targets: self.labels(fields.rest())? }
            }
            UNREACHABLE => InstKind::Unreachable,
            RESUME => InstKind::Resume { value: self.operand(fields)?.value },
            CATCH_RET => InstKind::CatchRet { pad: self.operand_of(fields, Type::TOKEN)?, target: self.label(fields)? },
            CLEANUP_RET => InstKind::CleanupRet {
                pad: self.operand_of(fields, Type::TOKEN)?,
                unwind: self.optional_label(fields)?,
            },
            _ => return unknown(format_args!("instruction record {code}")),
        })
    }
}

fn indices(fields: &mut Fields<'_>) -> Step<Box<[u32]>> {
    fields.rest().iter().map(|&index| record::small(index)).collect()
}
