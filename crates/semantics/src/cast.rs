//! The conversion instructions.

use llvet_ir::{CastOp, Flags, Module, Type};

use crate::floating::{Math, format_of};
use crate::representation::bitcast;
use crate::shape::{lanewise, try_lanewise, width_of};
use crate::undef::Operation;
use crate::{Bits, Context, Provenance, Rule, Scalar, Stop, Value, integer};

/// Converts `value` from the first of `types` to the second.
pub(crate) fn cast(
    cx: &mut dyn Context,
    m: &Module,
    op: CastOp,
    flags: Flags,
    [from, to]: [Type; 2],
    value: &Value,
) -> Result<Value, Stop> {
    let width = width_of(m, to);
    Ok(match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::SExt => lanewise([value], |[a]| integer::cast(cx, op, flags, a, width)),
        CastOp::FpTrunc | CastOp::FpExt => {
            let (math, target) = (Math::new(cx, m, from, flags)?, format_of(cx, m, to)?);
            lanewise([value], |[a]| math.convert(cx, a, target))
        }
        CastOp::FpToUi | CastOp::FpToSi => {
            let math = Math::new(cx, m, from, flags)?;
            lanewise([value], |[a]| math.truncate(cx, a, width, op == CastOp::FpToSi))
        }
        CastOp::UiToFp | CastOp::SiToFp => {
            let math = Math::new(cx, m, to, flags)?;
            lanewise([value], |[a]| integer_to_float(cx, math, op, a))
        }
        CastOp::PtrToInt | CastOp::PtrToAddr => lanewise([value], |[a]| {
            if let Some(provenance) =
                a.provenance().filter(|&known| op == CastOp::PtrToInt && known != Provenance::NOTHING)
            {
                cx.expose(provenance);
            }
            integer::resize(a, width)
        }),
        CastOp::IntToPtr => {
            lanewise([value], |[a]| if a.width() == width { a.clone() } else { integer::resize(a, width) })
        }
        CastOp::AddrSpaceCast => try_lanewise([value], |[a]| {
            let a = if flags.contains(Flags::NONNULL) { poison_if_null(cx, m, from, a) } else { a.clone() };
            change_address_space(cx, &a, width)
        })?,
        CastOp::BitCast => bitcast(cx, m, from, to, value)?,
    })
}

fn integer_to_float(cx: &mut dyn Context, math: Math, op: CastOp, a: &Scalar) -> Scalar {
    let mut operation = Operation::on([a]);
    if math.flags.contains(Flags::NNEG) {
        operation.poison_if(
            cx,
            Rule::Nneg,
            |[a]| a.is_negative(),
            |[a], out| write!(out, "{} is negative", a.decimal(true)),
        );
    }
    let result = math.round_integer(cx, &a.bits, op == CastOp::SiToFp);
    math.check_result(cx, operation.finish_opaque(Bits::new(math.format.width(), result)))
}

/// What the flag `nonnull` makes of a pointer of type `ty`.
fn poison_if_null(cx: &mut dyn Context, m: &Module, ty: Type, pointer: &Scalar) -> Scalar {
    let space = m.types.address_space(m.types.scalar(ty)).unwrap_or(0);
    let null = if m.data_layout().null_is_all_ones(space) { Bits::ones } else { Bits::zero }(pointer.width());
    if pointer.origin().is_some() || pointer.bits != null {
        return pointer.clone();
    }
    let origin = cx.poison(Rule::NonNull, format_args!("the operand of `addrspacecast nonnull` is null"));
    origin.map_or_else(|| pointer.clone(), |origin| Scalar::poison(pointer.width(), origin))
}

/// All address spaces are views of one memory, so a pointer keeps its address and its provenance.
fn change_address_space(cx: &mut dyn Context, pointer: &Scalar, width: u32) -> Result<Scalar, Stop> {
    let resized = integer::resize(pointer, width);
    match pointer.provenance() {
        None => Ok(resized),
        Some(_) if pointer.bits.significant_bits() > width => {
            Err(cx.unsupported(format_args!("`addrspacecast` of an address that does not fit in {width} bits")))
        }
        Some(_) => Ok(Scalar { bits: resized.bits, state: pointer.state.clone() }),
    }
}
