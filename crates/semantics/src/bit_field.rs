//! `bitextract` and `bitinsert`, which read and replace a range of the bits of a byte-typed value.
//!
//! Bit 0 is the least significant, on every target. A pointer keeps its provenance only where it is the whole value;
//! as a part of one it is exposed, as when it is loaded with its neighbours.

use llvet_ir::{Module, Type};

use crate::members::poison_lane;
use crate::representation::{bitcast, byte_of, copy_bit, read_bits};
use crate::shape::width_of;
use crate::{Byte, Context, Provenance, Rule, Scalar, Stop, Value};

/// `bitextract` of a `field` from `source`, which is a `whole`.
pub(crate) fn extract(
    cx: &mut dyn Context,
    m: &Module,
    [whole, field]: [Type; 2],
    source: &Value,
    offset: &Scalar,
) -> Result<Value, Stop> {
    let widths = [whole, field].map(|ty| width_of(m, ty));
    match start_of_field(cx, widths, offset, widths[1])? {
        Err(poison) => Ok(poison.into()),
        Ok(_) if widths[0] == widths[1] => bitcast(cx, m, whole, field, source),
        Ok(start) => {
            let bytes = exposed_bytes(cx, source.scalar());
            read_bits(cx, m, field, &bytes, start, false).map(Value::from)
        }
    }
}

/// `bitinsert` of `value`, which is a `field`, into `base`, which is a `whole`.
pub(crate) fn insert(
    cx: &mut dyn Context,
    m: &Module,
    [whole, field]: [Type; 2],
    [base, value]: [&Value; 2],
    offset: &Scalar,
) -> Result<Value, Stop> {
    let widths = [whole, field].map(|ty| width_of(m, ty));
    let start = match start_of_field(cx, widths, offset, widths[0])? {
        Err(poison) => return Ok(poison.into()),
        Ok(_) if widths[0] == widths[1] => return bitcast(cx, m, field, whole, value),
        Ok(start) => start,
    };
    let (old, new) = (exposed_bytes(cx, base.scalar()), exposed_bytes(cx, value.scalar()));
    let mut bytes = vec![Byte::defined(0); old.len()];
    for at in 0..widths[0] as usize {
        let (source, from) = match at.checked_sub(start).filter(|&bit| bit < widths[1] as usize) {
            Some(bit) => (&new, bit),
            None => (&old, at),
        };
        copy_bit(source[from / 8], from % 8, &mut bytes[at / 8], at % 8);
    }
    read_bits(cx, m, whole, &bytes, 0, false).map(Value::from)
}

/// The first bit of the field, or else the poison of `result_width` bits that the instruction gives.
fn start_of_field(
    cx: &mut dyn Context,
    [whole, field]: [u32; 2],
    offset: &Scalar,
    result_width: u32,
) -> Result<Result<usize, Scalar>, Stop> {
    if let Some(origin) = offset.poison_origin() {
        return Ok(Err(Scalar::poison(result_width, origin)));
    }
    if offset.origin().is_some() {
        return Err(cx.unsupported(format_args!("a bit field at an undef offset")));
    }
    let start = offset.bits.low_u64();
    if start + u64::from(field) > whole.into() {
        let why = format_args!("{field} bits from bit {start} on do not fit in {whole} bits");
        return Ok(Err(poison_lane(cx, Rule::LaneIndex, result_width, why)));
    }
    Ok(Ok(start as usize))
}

/// The bytes of `scalar`, least significant first. They have no provenance, so its object is exposed.
fn exposed_bytes(cx: &mut dyn Context, scalar: &Scalar) -> Vec<Byte> {
    if let Some(provenance) = scalar.provenance().filter(|&known| known != Provenance::NOTHING) {
        cx.expose(provenance);
    }
    (0..scalar.width().div_ceil(8) as usize).map(|index| byte_of(scalar, index)).collect()
}
