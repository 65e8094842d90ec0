//! The instructions that are neither phis nor terminators.

use llvet_ir::{BinaryOp, CastOp, Flags, InstData, InstKind, IntPredicate, Type};
use llvet_semantics::decoded::{AccessContract, Gep};
use llvet_semantics::int;

use super::objects::{NOWHERE, object_id};
use super::operations::{binary, lane};
use super::value::{Choose, Kind, Provenance, Scalar, Value, kinds, member_range};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::{Role, Symbolic, Term};

/// Whether `index` is `position`, which may not fit its width.
fn is_at(index: Scalar, position: usize) -> Term {
    let fits = (position as u64).checked_shr(index.bits.width()).unwrap_or(0) == 0;
    index.bits.equals_number(position as u64).only_if(fits)
}

fn is_outside(index: Scalar, lanes: usize) -> Term {
    let width = index.bits.width().max(32);
    index.poison | !index.bits.resize(width).ult(Term::number(width, lanes as u64))
}

impl Encoder<'_, '_> {
    pub(super) fn type_of(&mut self, operand: llvet_ir::Value) -> Type {
        let function = self.frame().function;
        self.module.type_of(function, operand)
    }

    pub(super) fn execute(&mut self, data: &InstData) -> Result<Value, Unmodelled> {
        let (module, shape) = (self.module, kinds(self.module, data.ty)?);
        let is_inexact = module.attachment(&data.attachments, "fpmath").is_some();
        self.unchecked_if(Term::truth(is_inexact), "`!fpmath` metadata");
        Ok(match &data.kind {
            InstKind::Binary { op, lhs, rhs } => {
                let lanes = self.operand(*lhs)?.into_iter().zip(self.operand(*rhs)?);
                lanes.map(|(a, b)| self.binary(*op, data.flags, shape[0], a, b)).collect::<Result<_, _>>()?
            }
            InstKind::FNeg { value } => {
                let math = self.math(shape[0], data.flags)?;
                self.operand(*value)?.into_iter().map(|a| self.change_sign(math, a, !a.bits.sign())).collect()
            }
            InstKind::Cast { op, value } => {
                let (from, value) = (Kind::of(module, self.type_of(*value))?, self.operand(*value)?);
                let result = self.convert(*op, data.flags, from, shape[0], value)?;
                self.note_unchecked_metadata(&AccessContract::of(module, &data.attachments));
                self.enforce_metadata(data, result, "the result of the cast")?
            }
            InstKind::ICmp { predicate, lhs, rhs } => {
                let lanes = self.operand(*lhs)?.into_iter().zip(self.operand(*rhs)?);
                lanes.map(|(a, b)| self.compare(*predicate, data.flags, a, b)).collect()
            }
            InstKind::FCmp { predicate, lhs, rhs } => {
                let kind = Kind::of(module, self.type_of(*lhs))?;
                let math = self.math(kind, data.flags)?;
                let lanes = self.operand(*lhs)?.into_iter().zip(self.operand(*rhs)?);
                lanes
                    .map(|(a, b)| {
                        Scalar::new(math.format.compare(*predicate, a.bits, b.bits), math.breaks(a) | math.breaks(b))
                    })
                    .collect()
            }
            InstKind::Select { condition, if_true, if_false } => {
                let (condition, a, b) = (self.operand(*condition)?, self.operand(*if_true)?, self.operand(*if_false)?);
                let pick = |index| {
                    let condition = lane(&condition, index);
                    Scalar::choose(condition.bits, &a[index], &b[index]).poisoned_if(condition.poison)
                };
                self.with_fast_math(data, (0..a.len()).map(pick).collect())?
            }
            InstKind::Freeze { value } => self.operand(*value)?.into_iter().map(|a| self.freeze(a)).collect(),
            InstKind::ExtractElement { vector, index } => {
                let (vector, index) = (self.operand(*vector)?, self.operand(*index)?[0]);
                let picked = super::value::merge(vector.iter().enumerate().map(|(at, &lane)| (is_at(index, at), lane)));
                vec![picked.poisoned_if(is_outside(index, vector.len()))]
            }
            InstKind::InsertElement { vector, element, index } => {
                let (vector, element, index) =
                    (self.operand(*vector)?, self.operand(*element)?[0], self.operand(*index)?[0]);
                let put = |(at, old)| {
                    Scalar::choose(is_at(index, at), &element, old).poisoned_if(is_outside(index, vector.len()))
                };
                vector.iter().enumerate().map(put).collect()
            }
            InstKind::ShuffleVector { lhs, rhs, mask } => {
                let both = [self.operand(*lhs)?, self.operand(*rhs)?].concat();
                let pick = |at| module.shuffle_lane(*mask, at).and_then(|from| both.get(from as usize).copied());
                (0..shape.len() as u32).map(|at| pick(at).unwrap_or(both[0].poisoned_if(Term::truth(true)))).collect()
            }
            InstKind::ExtractValue { aggregate, indices } => {
                let range = member_range(module, self.type_of(*aggregate), indices)?;
                self.operand(*aggregate)?[range].to_vec()
            }
            InstKind::InsertValue { aggregate, element, indices } => {
                let mut whole = self.operand(*aggregate)?;
                whole[member_range(module, data.ty, indices)?].copy_from_slice(&self.operand(*element)?);
                whole
            }
            InstKind::Gep { base, indices, .. } if let Some(gep) = Gep::of_instruction(module, data) => {
                let base = self.operand(*base)?;
                let indices = indices.iter().map(|&index| self.operand(index)).collect::<Result<Vec<_>, _>>()?;
                let step = |at| {
                    let indices: Value = indices.iter().map(|index| lane(index, at)).collect();
                    let (pointer, is_vague) = self.world.step(&gep, lane(&base, at), &indices)?;
                    self.unchecked_if(is_vague & !pointer.poison, "`inbounds` on a pointer made from an integer");
                    self.behaviour.sees_addresses |=
                        data.flags.intersects(Flags::GEP) && !data.flags.contains(Flags::INBOUNDS);
                    Ok(pointer)
                };
                (0..shape.len()).map(step).collect::<Result<_, Unmodelled>>()?
            }
            InstKind::Alloca { allocated, count, align, inalloca: false, swifterror: false } => {
                vec![self.alloca(*allocated, *count, *align)?]
            }
            InstKind::Load { pointer, align, volatile, atomic: None } => {
                self.load(data, *pointer, *align, *volatile)?
            }
            InstKind::Store { value, pointer, align, volatile, atomic: None } => {
                self.store(data, *value, *pointer, *align, *volatile)?;
                Value::new()
            }
            InstKind::Load { .. }
            | InstKind::Store { .. }
            | InstKind::AtomicRmw { .. }
            | InstKind::CmpXchg { .. }
            | InstKind::Fence { .. } => self.atomic(data)?,
            InstKind::Call { call } => self.call(data, call)?,
            other => return Err(Unmodelled(format!("`{}`", other.opcode()))),
        })
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        kind: Kind,
        a: Scalar,
        b: Scalar,
    ) -> Result<Scalar, Unmodelled> {
        if op.is_float() {
            let math = self.math(kind, flags)?;
            return Ok(self.float_binary(math, op, a, b));
        }
        let (result, ub) = binary(op, flags, a, b);
        self.undefined_if(ub, "the divisor may be zero, or the division overflow");
        Ok(result)
    }

    fn convert(&mut self, op: CastOp, flags: Flags, from: Kind, to: Kind, value: Value) -> Result<Value, Unmodelled> {
        match op {
            CastOp::FpTrunc | CastOp::FpExt | CastOp::FpToUi | CastOp::FpToSi | CastOp::UiToFp | CastOp::SiToFp => {
                return value.into_iter().map(|a| self.float_cast(op, flags, from, to, a)).collect();
            }
            CastOp::PtrToInt | CastOp::PtrToAddr => value.iter().for_each(|&pointer| {
                let (pointer, always) = (pointer.look(self.looking_role()).based_on(), Term::truth(true));
                self.see_address_if(pointer, true, always);
                self.world.target_casts_pointers |= self.side == Side::Target;
                if op == CastOp::PtrToInt {
                    self.expose(pointer, always);
                    self.behaviour.cast_pointers.push((self.guard(), pointer));
                } else {
                    let was_exposed = self.source.is_some_and(|source| !source.cast_pointers.is_empty());
                    self.gap_if(Term::truth(was_exposed), "`ptrtoaddr` where the source has `ptrtoint`");
                }
            }),
            _ => {}
        }
        self.world.cast(op, flags, &value, to)
    }

    fn compare(&mut self, predicate: IntPredicate, flags: Flags, a: Scalar, b: Scalar) -> Scalar {
        let number = |x: Scalar| if x.provenance.is_some() { self.world.address(x) } else { x.bits };
        let outcome = int::compare(Symbolic::of(a.bits), predicate, flags, number(a), number(b));
        if a.provenance.is_some() && a.based_on() != b.based_on() {
            let is_null = |x: Scalar| x.bits.is_never() && x.object() == object_id(NOWHERE);
            self.see_address_if(a.based_on(), !is_null(b), Term::truth(true));
            self.see_address_if(b.based_on(), !is_null(a), Term::truth(true));
        }
        self.behaviour.sees_addresses |= a.provenance.is_some();
        Scalar::new(outcome.value, a.poison | b.poison | outcome.poison)
    }

    fn freeze(&mut self, scalar: Scalar) -> Scalar {
        if scalar.poison.is_never() && !scalar.has(Role::Undef) {
            return scalar;
        }
        let fixed = scalar.look(self.committing_role());
        let any = Scalar {
            provenance: scalar.provenance.map(|_| Provenance::of(object_id(NOWHERE))),
            ..Scalar::plain(self.choice(scalar.bits.width(), "freeze"))
        };
        Scalar::choose(fixed.poison, &any, &Scalar { poison: Term::truth(false), ..fixed })
    }
}
