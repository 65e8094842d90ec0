//! The intrinsics on integers and pointers that [`crate::int`] does not define.

use llvet_ir::{BinaryOp, IntPredicate};

use super::Call;
use crate::int::{Domain, IntOp, Wide};
use crate::members::poison_lane;
use crate::shape::{lanewise, try_lanewise};
use crate::undef::{Operation, Spread, opaque, rules};
use crate::{Bits, Choice, Context, Rule, Scalar, State, Stop, Value, integer};

/// An intrinsic on integers or pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// `llvm.scmp` or `llvm.ucmp`, by its "less than".
    ThreeWay(IntPredicate),
    /// `llvm.clmul`
    CarrylessMultiply,
    /// `llvm.smulh` or `llvm.umulh`
    MultiplyHigh {
        /// Whether the operands are.
        signed: bool,
    },
    /// `llvm.pdep`
    Deposit,
    /// `llvm.pext`
    Extract,
    /// `llvm.smul.fix` and its kin.
    FixedPoint(FixedPoint),
    /// `llvm.ptrmask`
    PointerMask,
    /// `llvm.vscale`
    VScale,
    /// `llvm.experimental.get.vector.length`
    VectorLength,
}

/// A fixed-point multiplication or division.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixedPoint {
    pub(crate) divides: bool,
    pub(crate) signed: bool,
    pub(crate) saturates: bool,
}

pub(super) fn apply(cx: &mut dyn Context, op: Arithmetic, call: Call<'_>) -> Result<Value, Stop> {
    let width = call.width();
    Ok(match op {
        Arithmetic::ThreeWay(less) => lanewise(call.first(), |[a, b]| {
            let order = |[a, b]: [&Bits; 2]| {
                let is_less = |a, b| Bits::new(width, crate::int::holds(Wide::of(a), less, a, b).into());
                &is_less(b, a) - &is_less(a, b)
            };
            Operation::on([a, b]).finish(order([&a.bits, &b.bits]), |cubes| rules::monotone(cubes, order))
        }),
        Arithmetic::CarrylessMultiply => {
            lanewise(call.first(), |[a, b]| opaque([a, b], carryless_product(&a.bits, &b.bits)))
        }
        Arithmetic::MultiplyHigh { signed } => lanewise(call.first(), |[a, b]| {
            let widened = |bits: &Bits| if signed { bits.resize_signed(2 * width) } else { bits.resize(2 * width) };
            opaque([a, b], (&widened(&a.bits) * &widened(&b.bits)).lshr(width).resize(width))
        }),
        Arithmetic::Deposit => lanewise(call.first(), |[a, mask]| move_bits(a, mask, |rank, place| (rank, place))),
        Arithmetic::Extract => lanewise(call.first(), |[a, mask]| move_bits(a, mask, |rank, place| (place, rank))),
        Arithmetic::FixedPoint(op) => {
            try_lanewise(call.first(), |[a, b]| op.apply(cx, a, b, call.immediate(2).clamped()))?
        }
        Arithmetic::PointerMask => lanewise(call.first(), |[pointer, mask]| {
            let untouched = Scalar::defined(Bits::ones(width).shl(mask.width()));
            let mask = integer::wrapping(BinaryOp::Or, &integer::resize(mask, width), &untouched);
            match (integer::wrapping(BinaryOp::And, pointer, &mask), pointer.provenance()) {
                (Scalar { bits, state: State::Defined }, Some(provenance)) => {
                    Scalar { bits, state: State::Pointer(provenance) }
                }
                (masked, _) => masked,
            }
        }),
        Arithmetic::VScale => match cx.vscale() {
            vscale if vscale.ilog2() < width => Scalar::int(width, vscale.into()).into(),
            vscale => poison_lane(
                cx,
                Rule::IntrinsicOperand,
                width,
                format_args!("vscale, {vscale}, does not fit in i{width}"),
            )
            .into(),
        },
        Arithmetic::VectorLength => {
            let scale = if call.immediate(2).is_zero() { 1 } else { cx.vscale() };
            let (count, most) = (call.args[0].scalar(), call.immediate(1).low_u64() * u64::from(scale));
            let wide = count.width().max(64);
            cx.choices_incomplete("`llvm.experimental.get.vector.length` may give fewer lanes than would fit");
            let length = integer::clamping(IntOp::UMin, &integer::resize(count, wide), &Scalar::int(wide, most));
            integer::resize(&length, width).into()
        }
    })
}

pub(super) fn carryless_product(a: &Bits, b: &Bits) -> Bits {
    (0..b.significant_bits())
        .filter(|&index| b.bit(index))
        .fold(Bits::zero(a.width()), |sum, index| &sum ^ &a.shl(index))
}

/// Moves one bit of `a` for each set bit of `mask`. `route` gives from and to where, by that bit's rank and place.
fn move_bits(a: &Scalar, mask: &Scalar, route: fn(u32, u32) -> (u32, u32)) -> Scalar {
    let relocate = |bits: &Bits| {
        let routes =
            (0..).zip((0..a.width()).filter(|&place| mask.bits.bit(place))).map(|(rank, place)| route(rank, place));
        let targets = routes.filter(|&(from, _)| bits.bit(from)).map(|(_, to)| Bits::new(a.width(), 1).shl(to));
        targets.fold(Bits::zero(a.width()), |result, bit| &result | &bit)
    };
    match mask.origin() {
        Some(_) => opaque([a, mask], relocate(&a.bits)),
        None => Operation::on([a]).finish(relocate(&a.bits), |[a]| Spread::exact(a.moved(relocate))),
    }
}

impl FixedPoint {
    /// The result rounded down, at a width that holds it, and whether that is exact.
    fn wide_result(self, [a, b]: [&Bits; 2], scale: u32) -> (Bits, bool) {
        let d = Wide::new(2 * a.width() + 2);
        let [a, b] =
            [a, b].map(|bits| if self.signed { bits.resize_signed(d.width()) } else { bits.resize(d.width()) });
        let (dividend, divisor) = if self.divides { (a.shl(scale), b) } else { (&a * &b, d.constant(1).shl(scale)) };
        let exact = d.srem(&dividend, &divisor).is_zero();
        let rounded_up = !exact && dividend.is_negative() != divisor.is_negative();
        (&d.sdiv(&dividend, &divisor) - &d.constant(rounded_up.into()), exact)
    }

    /// `wide` at `width`, or else the limit that it passes.
    fn narrow(self, wide: &Bits, width: u32) -> Result<Bits, Bits> {
        let value = wide.resize(width);
        let (back, least) = match self.signed {
            true => (value.resize_signed(wide.width()), Bits::sign_bit(width)),
            false => (value.resize(wide.width()), Bits::zero(width)),
        };
        match wide {
            _ if back == *wide => Ok(value),
            _ if wide.is_negative() => Err(least),
            _ => Err(!&least),
        }
    }

    fn apply(self, cx: &mut dyn Context, a: &Scalar, b: &Scalar, scale: u32) -> Result<Scalar, Stop> {
        let width = a.width();
        if self.divides {
            integer::check_divisor(cx, b)?;
        }
        let operation = Operation::on([a, b]);
        if !self.saturates && a.poison_origin().or(b.poison_origin()).is_none() {
            let search = operation.search(|values| self.narrow(&self.wide_result(values, scale).0, width).is_err());
            let (left, right) = (a.bits.decimal(self.signed), b.bits.decimal(self.signed));
            let sign = if self.divides { "/" } else { "*" };
            let what = format_args!("{left} {sign} {right}, at scale {scale}, overflows i{width}");
            let role = "an operand of a fixed-point operation that may overflow";
            integer::report(cx, Rule::FixedPointOverflow, search, [(role, a), (role, b)], what)?;
        }
        let (down, exact) = self.wide_result([&a.bits, &b.bits], scale);
        // The direction of rounding is left open.
        let up = self.narrow(&(&down + &Bits::new(down.width(), 1)), width).ok().filter(|_| !exact);
        let bits = match (self.narrow(&down, width), up) {
            (Ok(_), Some(up)) if cx.choose(Choice::Float, 2) == 1 => up,
            (Ok(value), _) => value,
            (Err(limit), _) if self.saturates => limit,
            (Err(_), _) => down.resize(width),
        };
        Ok(operation.finish_opaque(bits))
    }
}
