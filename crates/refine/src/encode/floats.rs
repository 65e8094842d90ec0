//! Float operations with poison, fast-math flags and the choice of NaN (LangRef, "Floating-Point Semantics").

use llvet_ir::{BinaryOp, CastOp, Flags, Function, InstData, Module};
use llvet_semantics::Denormals;
use llvet_semantics::Maths;
use llvet_semantics::decoded::FunctionContract;
use llvet_semantics::float::{Extremum, NanPolicy};

use super::value::{Kind, Scalar, Value, kinds, merge, rests_on_undef};
use super::{Encoder, Unmodelled};
use crate::float::Ieee;
use crate::term::{Role, Term, ordered};

/// The flags that allow rewriting an expression, and say nothing of one operation's value.
const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// The format of an operation's operands, and its flags.
#[derive(Clone, Copy)]
pub struct Math {
    pub format: Ieee,
    flags: Flags,
}

impl Math {
    /// Whether `a` is poison, or breaks `nnan` or `ninf`.
    pub fn breaks(self, a: Scalar) -> Term {
        a.poison
            | self.format.is_nan(a.bits).only_if(self.flags.contains(Flags::NNAN))
            | self.format.is_infinite(a.bits).only_if(self.flags.contains(Flags::NINF))
    }
}

pub fn format_of(kind: Kind) -> Result<Ieee, Unmodelled> {
    match kind {
        Kind::Float(float) => Ieee::of(float).ok_or_else(|| Unmodelled(format!("arithmetic on {float}"))),
        _ => Err("a float operation on other values".into()),
    }
}

/// Whether a function asks for anything but IEEE 754's subnormal numbers.
pub fn flushes_subnormals(module: &Module, function: &Function) -> bool {
    FunctionContract::of(module, function.attributes.function).denormals != Denormals::IEEE
}

impl Encoder<'_, '_> {
    pub(super) fn math(&mut self, kind: Kind, flags: Flags) -> Result<Math, Unmodelled> {
        if flushes_subnormals(self.module, self.frame().function) {
            return Err("flushing subnormal numbers to zero".into());
        }
        self.note_flags(flags);
        Ok(Math { format: format_of(kind)?, flags })
    }

    /// The target may allow a rewrite only if all of the source's operations do: otherwise the leave may have spread.
    fn note_flags(&mut self, flags: Flags) {
        self.behaviour.common_flags = Some(self.behaviour.common_flags.map_or(flags, |common| common & flags));
        let granted = self.source.and_then(|source| source.common_flags).unwrap_or(Flags::NONE);
        let what = "the rewrites that `reassoc`, `arcp`, `contract` and `afn` allow";
        self.unchecked_if(Term::truth(!granted.contains(flags & REWRITES)), what);
    }

    /// A call that gives floats is a float operation too.
    pub(super) fn note_rewrites_of_call(&mut self, data: &InstData) {
        if self.module.types.float_kind(self.module.types.scalar(data.ty)).is_some() || !data.flags.is_empty() {
            self.note_flags(data.flags);
        }
    }

    /// A choice in the making of `result`. Each value that undef operands can give has a choice of its own.
    fn choice_in(&mut self, result: Term, purpose: &str) -> Term {
        let (is_undef, once) = (rests_on_undef(result), self.choice(1, purpose));
        if is_undef.is_never() { once } else { is_undef.ite(once.twin(Role::Undef), once) }
    }

    /// Under `nsz` a zero has either sign.
    fn loosen_zero(&mut self, math: Math, bits: Term) -> Term {
        let is_zero = math.format.is_zero(bits).only_if(math.flags.contains(Flags::NSZ));
        if is_zero.is_never() {
            bits
        } else {
            math.format.with_sign(bits, bits.sign() ^ is_zero & self.choice_in(bits, "nsz"))
        }
    }

    fn apply_flags(&mut self, math: Math, result: Scalar) -> Scalar {
        Scalar::new(self.loosen_zero(math, result.bits), math.breaks(result))
    }

    /// The result of a `phi`, a `select` or a call, under its flags.
    pub(super) fn with_fast_math(&mut self, data: &InstData, value: Value) -> Result<Value, Unmodelled> {
        if !data.flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            return Ok(value);
        }
        let lanes = value.into_iter().zip(kinds(self.module, data.ty)?);
        lanes
            .map(|(lane, kind)| Ok(self.apply_flags(Math { format: format_of(kind)?, flags: data.flags }, lane)))
            .collect()
    }

    /// `fneg`, `llvm.fabs` and `llvm.copysign`, which leave all other bits alone.
    pub(super) fn change_sign(&mut self, math: Math, a: Scalar, negative: Term) -> Scalar {
        self.apply_flags(math, Scalar::new(math.format.with_sign(a.bits, negative), a.poison))
    }

    /// `result`, or where that is a NaN any that LangRef allows. `carried` are the operands in the result's format,
    /// each with whether it is a NaN.
    fn with_any_nan(&mut self, math: Math, result: Term, carried: &[(Term, Term)], must_quiet: bool) -> Term {
        let format = math.format;
        let is_nan = format.is_nan(result);
        if is_nan.is_never() || math.flags.contains(Flags::NNAN) {
            return result;
        }
        let mut nan = format.nan();
        for &(operand, was_nan) in carried.iter().filter(|(_, was_nan)| !was_nan.is_never()) {
            let stays = format.is_nan(operand) & self.choice_in(result, "unchanged NaN").only_if(!must_quiet);
            nan = (was_nan & self.choice_in(result, "payload"))
                .ite(stays.ite(operand, operand | format.quiet_bit()), nan);
        }
        is_nan.ite(format.with_sign(nan, self.choice_in(result, "sign of NaN")), result)
    }

    /// An operation whose operands and result all have one format.
    fn compute<const N: usize>(
        &mut self,
        math: Math,
        operands: [Scalar; N],
        function: impl FnOnce(&mut Self, [Term; N]) -> Term,
    ) -> Scalar {
        let bits = operands.map(|a| self.loosen_zero(math, a.bits));
        let result = function(self, bits);
        let result = self.with_any_nan(math, result, &bits.map(|a| (a, math.format.is_nan(a))), false);
        self.apply_flags(math, Scalar::new(result, Term::any(operands.map(|a| math.breaks(a)))))
    }

    /// A function that is known only to give equal results for equal arguments.
    fn opaque(&mut self, name: &str, arguments: &[Term]) -> Term {
        self.doubt_until_replayed(Term::truth(true), &format!("the values of {name}"));
        Term::ask(name, arguments, arguments[0].width())
    }

    pub(super) fn float_binary(&mut self, math: Math, op: BinaryOp, a: Scalar, b: Scalar) -> Scalar {
        let commutes = matches!(op, BinaryOp::FAdd | BinaryOp::FMul);
        let operands = if commutes && ordered(a.bits, b.bits).0 != a.bits { [b, a] } else { [a, b] };
        self.compute(math, operands, |encoder, [a, b]| match op {
            BinaryOp::FAdd => math.format.add(a, b),
            BinaryOp::FSub => math.format.add(a, math.format.negate(b)),
            BinaryOp::FMul => math.format.multiply(a, b),
            BinaryOp::FDiv => math.format.divide(a, b),
            _ => encoder.opaque(&format!("`frem` on {:?}", math.format), &[a, b]),
        })
    }

    pub(super) fn float_cast(
        &mut self,
        op: CastOp,
        flags: Flags,
        from: Kind,
        to: Kind,
        a: Scalar,
    ) -> Result<Scalar, Unmodelled> {
        Ok(match op {
            CastOp::FpToUi | CastOp::FpToSi => {
                let (bits, fits) = format_of(from)?.truncate(a.bits, to.width(), op == CastOp::FpToSi);
                Scalar::new(bits, a.poison | !fits)
            }
            CastOp::UiToFp | CastOp::SiToFp => {
                let math = Math { format: format_of(to)?, flags };
                let poison = a.poison | a.bits.sign().only_if(flags.contains(Flags::NNEG));
                self.apply_flags(math, Scalar::new(math.format.round_integer(a.bits, op == CastOp::SiToFp), poison))
            }
            _ => {
                let (before, after) = (self.math(from, flags)?, self.math(to, flags)?);
                let carried = (before.format.carry_nan(a.bits, after.format), before.format.is_nan(a.bits));
                let result = self.with_any_nan(after, before.format.convert(a.bits, after.format), &[carried], false);
                self.apply_flags(after, Scalar::new(result, before.breaks(a)))
            }
        })
    }

    pub(super) fn sqrt(&mut self, math: Math, a: Scalar) -> Scalar {
        self.compute(math, [a], |_, [a]| math.format.sqrt(a))
    }

    /// `llvm.fmuladd`, fused or not.
    pub(super) fn multiply_add(&mut self, math: Math, operands: [Scalar; 3]) -> Scalar {
        let product = self.float_binary(math, BinaryOp::FMul, operands[0], operands[1]);
        let apart = self.float_binary(math, BinaryOp::FAdd, product, operands[2]);
        let fused = self.compute(math, operands, |_, [a, b, c]| math.format.fused(a, b, c));
        merge([(Term::truth(true), apart), (self.choice_in(fused.bits, "fusing"), fused)])
    }

    fn extremum(&mut self, math: Math, which: Extremum, policy: NanPolicy, operands: [Scalar; 2]) -> Scalar {
        let format = math.format;
        self.compute(math, operands, |encoder, [a, b]| {
            let takes_a = if which == Extremum::Least { format.precedes(a, b) } else { format.precedes(b, a) };
            let is_spoilt = match policy {
                NanPolicy::Propagate => format.is_nan(a) | format.is_nan(b),
                NanPolicy::Ignore => Term::truth(false),
                // Any operation may treat a signaling NaN as a quiet one.
                NanPolicy::IgnoreQuiet => {
                    (format.is_signaling(a) | format.is_signaling(b)) & encoder.choice_in(a.concat(b), "signaling")
                }
            };
            is_spoilt.ite(format.nan(), (format.is_nan(b) | !format.is_nan(a) & takes_a).ite(a, b))
        })
    }

    /// One lane of a float intrinsic, whose result has `width` bits. `None` if it is not modelled.
    pub(super) fn maths(&mut self, math: Math, op: Maths, args: &[Scalar], width: u32) -> Option<Scalar> {
        let (format, a) = (math.format, args[0]);
        Some(match op {
            Maths::CopySign => {
                let negative = self.loosen_zero(math, args[1].bits).sign();
                self.change_sign(math, a.poisoned_if(math.breaks(args[1])), negative)
            }
            Maths::Canonicalize => {
                let result = self.with_any_nan(math, a.bits, &[(a.bits, format.is_nan(a.bits))], true);
                self.apply_flags(math, Scalar::new(result, a.poison))
            }
            Maths::Fma => self.compute(math, [a, args[1], args[2]], |_, [a, b, c]| format.fused(a, b, c)),
            Maths::IsClass => Scalar::new(format.is_in_classes(a.bits, args[1].bits.small_value()? as u32), a.poison),
            Maths::Extremum(which, policy) => self.extremum(math, which, policy, [a, args[1]]),
            Maths::Round(rounding) => self.compute(math, [a], |_, [a]| format.round_whole(a, rounding)),
            Maths::SaturateSigned | Maths::SaturateUnsigned => {
                let is_signed = op == Maths::SaturateSigned;
                let (bits, fits) = format.truncate(a.bits, width, is_signed);
                let least = Term::number(width, is_signed.into()).shl_by(width - 1);
                let limit = format.is_nan(a.bits).ite(Term::zero(width), a.bits.sign().ite(least, !least));
                Scalar::new(fits.ite(bits, limit), a.poison)
            }
            Maths::Elementary(function) => {
                let name = format!("{function:?} on {format:?}").to_lowercase();
                self.compute(math, [a, args[args.len() - 1]], |encoder, bits| encoder.opaque(&name, &bits))
            }
            _ => return None,
        })
    }
}
