//! The operations that instructions and constant expressions share: integer arithmetic, casts and `getelementptr`.

use llvet_ir::{BinaryOp, CastOp, Flags};
use llvet_semantics::decoded::{ByteCount, Gep, GepStep};
use llvet_semantics::int;

use super::objects::{WILD, is_object, object_id};
use super::value::{Kind, Scalar, Value};
use super::{Unmodelled, World};
use crate::term::{Symbolic, Term};

pub const OTHER_SPACE_CAST: &str = "a cast to or from a pointer of another address space";

/// An integer operation, and whether it is UB.
pub fn binary(op: BinaryOp, flags: Flags, a: Scalar, b: Scalar) -> (Scalar, Term) {
    let domain = Symbolic::of(a.bits);
    let outcome = int::binary(domain, op, flags, a.bits, b.bits);
    // Poison is UB wherever some value would be.
    let least = Term::number(domain.0, 1).shl_by(domain.0 - 1);
    let ub = match op {
        BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem => {
            b.poison | a.poison.ite(int::binary(domain, op, flags, least, b.bits).ub, outcome.ub)
        }
        _ => outcome.ub,
    };
    (Scalar::new(outcome.value, a.poison | b.poison | outcome.poison), ub)
}

/// Lane `index` of a vector, or a scalar that stands for every lane.
pub fn lane(value: &[Scalar], index: usize) -> Scalar {
    if value.len() == 1 { value[0] } else { value[index] }
}

impl World<'_> {
    /// A cast that involves no float arithmetic, to lanes of kind `to`.
    pub fn cast(&self, op: CastOp, flags: Flags, value: &[Scalar], to: Kind) -> Result<Value, Unmodelled> {
        let each =
            |convert: &dyn Fn(Scalar) -> Scalar| value.iter().map(|&a| convert(a).poisoned_if(a.poison)).collect();
        Ok(match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt => each(&|a| {
                let outcome = int::cast(Symbolic::of(a.bits), Symbolic(to.width()), op, flags, a.bits);
                Scalar::new(outcome.value, outcome.poison)
            }),
            CastOp::PtrToInt | CastOp::PtrToAddr => each(&|a| Scalar::plain(self.address(a).resize(to.width()))),
            CastOp::IntToPtr => each(&|a| Scalar::pointer(object_id(WILD), a.bits.resize(self.width))),
            CastOp::BitCast if value[0].bits.width() == to.width() => value.to_vec(),
            CastOp::BitCast => {
                let (lanes, from) = (self.in_byte_order(value.to_vec()), value[0].bits.width());
                let whole = Term::join(lanes.iter().map(|lane| lane.bits));
                let part = |low: u32| {
                    let covered = &lanes[(low / from) as usize..=((low + to.width() - 1) / from) as usize];
                    Scalar::new(whole.extract(low, to.width()), Term::any(covered.iter().map(|lane| lane.poison)))
                };
                self.in_byte_order((0..whole.width()).step_by(to.width() as usize).map(part).collect())
            }
            _ => return Err(Unmodelled(format!("`{op}`"))),
        })
    }

    /// One lane of a `getelementptr`, and whether it is `inbounds` of an object that is not known.
    pub fn step(&self, gep: &Gep, base: Scalar, indices: &[Scalar]) -> Result<(Scalar, Term), Unmodelled> {
        let (flags, is_inbounds) = (gep.flags, gep.flags.contains(Flags::INBOUNDS));
        let fixed = |count: ByteCount| count.fixed().ok_or(Unmodelled::from("scalable vectors"));
        let when = |flag: Flags, then: Flags| if flags.contains(flag) { then } else { Flags::NONE };
        let no_wrap = when(Flags::NUSW, Flags::NSW) | when(Flags::NUW, Flags::NUW);
        let (size, is_wild) = (self.size(base.object()), is_object(base.object(), WILD));
        let mut total = Scalar::plain(self.word(0));
        let (mut moves, mut leaves, mut wraps, mut wraps_signed) =
            (Term::truth(false), size.ult(base.bits), Term::truth(false), Term::truth(false));
        for (&step, &index) in gep.steps.iter().zip(indices) {
            let offset = match step {
                GepStep::Field(offset) => Scalar::plain(self.word(fixed(offset)?)),
                GepStep::Element { stride, .. } => {
                    let op = if index.bits.width() > self.width { CastOp::Trunc } else { CastOp::SExt };
                    let index = self.cast(op, no_wrap, &[index], Kind::Integer(self.width))?[0];
                    scale(index, fixed(stride)?, no_wrap)
                }
            };
            let before = self.address(Scalar { bits: base.bits + total.bits, ..base });
            let is_carried = (before + offset.bits).ult(before);
            total = binary(BinaryOp::Add, no_wrap, total, offset).0;
            moves |= !offset.bits.is_zero();
            leaves |= size.ult(base.bits + total.bits);
            // Within an object, only a step back wraps as an unsigned sum.
            wraps |= (!is_wild).only_if(is_inbounds).ite(offset.bits.sign(), is_carried);
            wraps_signed |= is_carried ^ offset.bits.sign();
        }
        // No object spans the end of the address space, so a step that stays in one does not wrap.
        let strays = if is_inbounds {
            is_wild.ite(wraps_signed, moves & leaves)
        } else {
            wraps_signed.only_if(flags.contains(Flags::NUSW))
        };
        let result = Scalar { bits: base.bits + total.bits, ..base };
        let poison = total.poison | strays | wraps.only_if(flags.contains(Flags::NUW));
        Ok((result.poisoned_if(poison), (is_wild & moves).only_if(is_inbounds)))
    }
}

/// `index * stride`. A shift says the same of overflow as a product does, without a multiplier of twice the width.
fn scale(index: Scalar, stride: u64, no_wrap: Flags) -> Scalar {
    let number = |value: u64| Scalar::plain(Term::number(index.bits.width(), value));
    match stride.trailing_zeros() {
        power if stride.is_power_of_two() && power + 1 < index.bits.width() => {
            binary(BinaryOp::Shl, no_wrap, index, number(power.into())).0
        }
        _ => binary(BinaryOp::Mul, no_wrap, index, number(stride)).0,
    }
}
