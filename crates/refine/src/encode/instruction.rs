//! The instructions that are neither phis nor terminators.

use llvet_ir::{BinaryOp, CastOp, Flags, InstData, InstKind, IntPredicate, Type};
use llvet_semantics::decoded::{AccessContract, Gep};
use llvet_semantics::int;

use super::objects::{NOWHERE, object_id};
use super::operations::{OTHER_SPACE_CAST, binary, lane};
use super::unordered::Unordered;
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
        kinds(self.module, data.ty)?;
        let is_inexact = self.module.attachment(&data.attachments, "fpmath").is_some();
        self.unchecked_if(Term::truth(is_inexact), "`!fpmath` metadata");
        Ok(match &data.kind {
            InstKind::Alloca { allocated, count, align, inalloca: false, swifterror: false }
                if self.module.types.address_space(data.ty) == Some(0) =>
            {
                vec![self.alloca(*allocated, *count, *align)?]
            }
            InstKind::Load { pointer, align, volatile, atomic: None } => {
                self.load(data, *pointer, *align, *volatile)?
            }
            InstKind::Store { value, pointer, align, volatile, atomic: None } => {
                self.store(data, *value, *pointer, *align, *volatile)?;
                Value::new()
            }
            &InstKind::Store { value, pointer, align, volatile: false, atomic: Some(atomic) }
                if self.is_unordered(atomic) =>
            {
                let (ty, stored) = (self.type_of(value), self.operand(value)?);
                let parts =
                    stored.iter().flat_map(|lane| [lane.bits, lane.poison, self.world.shared_name(lane.object())]);
                let parts = parts.map(|part| Scalar::plain(part).look(self.looking_role()).bits).collect();
                let manner = Unordered { element: self.measure(ty, align)?.0, data: parts };
                self.unordered(manner, |encoder| encoder.store(data, value, pointer, align, false))?;
                Value::new()
            }
            InstKind::VaArg { .. } => self.variadic("`va_arg`", data)?,
            InstKind::Load { .. }
            | InstKind::Store { .. }
            | InstKind::AtomicRmw { .. }
            | InstKind::CmpXchg { .. }
            | InstKind::Fence { .. } => self.atomic(data)?,
            InstKind::Call { call } => self.call(data, call)?,
            other => {
                let operands = other.operands().into_iter().map(|operand| self.operand(operand));
                let operands = operands.collect::<Result<_, _>>()?;
                self.calculate(data, operands)?
            }
        })
    }

    /// An instruction that touches no memory, on the values of its operands.
    pub(super) fn calculate(&mut self, data: &InstData, operands: Vec<Value>) -> Result<Value, Unmodelled> {
        let (module, shape, mut operands) = (self.module, kinds(self.module, data.ty)?, operands.into_iter());
        let mut next = || operands.next().unwrap_or_default();
        Ok(match &data.kind {
            InstKind::Binary { op, .. } => {
                let lanes = next().into_iter().zip(next());
                lanes.map(|(a, b)| self.binary(*op, data.flags, shape[0], a, b)).collect::<Result<_, _>>()?
            }
            InstKind::FNeg { .. } => {
                let math = self.math(shape[0], data.flags)?;
                next().into_iter().map(|a| self.change_sign(math, a, !a.bits.sign())).collect()
            }
            InstKind::Cast { op, value } => {
                let space = |ty| module.types.address_space(module.types.scalar(ty)).unwrap_or(0);
                if *op != CastOp::BitCast && (space(data.ty) != 0 || space(self.type_of(*value)) != 0) {
                    return Err(OTHER_SPACE_CAST.into());
                }
                let (from, value) = (Kind::of(module, self.type_of(*value))?, next());
                let result = self.convert(*op, data.flags, from, shape[0], value)?;
                self.note_unchecked_metadata(&AccessContract::of(module, &data.attachments));
                self.enforce_metadata(data, result, "the result of the cast")?
            }
            InstKind::ICmp { predicate, .. } => {
                let lanes = next().into_iter().zip(next());
                lanes.map(|(a, b)| self.compare(*predicate, data.flags, a, b)).collect()
            }
            InstKind::FCmp { predicate, lhs, .. } => {
                let kind = Kind::of(module, self.type_of(*lhs))?;
                let math = self.math(kind, data.flags)?;
                let lanes = next().into_iter().zip(next());
                lanes
                    .map(|(a, b)| {
                        Scalar::new(math.format.compare(*predicate, a.bits, b.bits), math.breaks(a) | math.breaks(b))
                    })
                    .collect()
            }
            InstKind::Select { .. } => {
                let (condition, a, b) = (next(), next(), next());
                let pick = |index| {
                    let condition = lane(&condition, index);
                    Scalar::choose(condition.bits, &a[index], &b[index]).poisoned_if(condition.poison)
                };
                self.with_fast_math(data, (0..a.len()).map(pick).collect())?
            }
            InstKind::Freeze { .. } => next().into_iter().map(|a| self.freeze(a)).collect(),
            InstKind::ExtractElement { .. } => {
                let (vector, index) = (next(), next()[0]);
                let picked = super::value::merge(vector.iter().enumerate().map(|(at, &lane)| (is_at(index, at), lane)));
                vec![picked.poisoned_if(is_outside(index, vector.len()))]
            }
            InstKind::InsertElement { .. } => {
                let (vector, element, index) = (next(), next()[0], next()[0]);
                let put = |(at, old)| {
                    Scalar::choose(is_at(index, at), &element, old).poisoned_if(is_outside(index, vector.len()))
                };
                vector.iter().enumerate().map(put).collect()
            }
            InstKind::ShuffleVector { mask, .. } => {
                let both = [next(), next()].concat();
                let pick = |at| module.shuffle_lane(*mask, at).and_then(|from| both.get(from as usize).copied());
                (0..shape.len() as u32).map(|at| pick(at).unwrap_or(both[0].poisoned_if(Term::truth(true)))).collect()
            }
            InstKind::ExtractValue { aggregate, indices } => {
                let range = member_range(module, self.type_of(*aggregate), indices)?;
                next()[range].to_vec()
            }
            InstKind::InsertValue { indices, .. } => {
                let mut whole = next();
                whole[member_range(module, data.ty, indices)?].copy_from_slice(&next());
                whole
            }
            InstKind::Gep { indices, .. } if let Some(gep) = Gep::of_instruction(module, data) => {
                let base = next();
                let indices = indices.iter().map(|_| next()).collect::<Vec<_>>();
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
                let is_new = self.source.is_some_and(|source| source.cast_pointers.is_empty());
                self.gap_if(
                    self.is_from_argument(Scalar { provenance: Some(pointer), ..Scalar::plain(always) }, |it| {
                        !it.pointer.captures.other.address
                    })
                    .only_if(is_new && op == CastOp::PtrToInt),
                    "whether a new `ptrtoint` breaks `captures`",
                );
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
