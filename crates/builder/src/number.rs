//! What the numeric constants that belong to no module amount to, in the type that they were given.

use llvet_ir::FloatKind;
use rustc_apfloat::FloatConvert;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, X87DoubleExtended};

use crate::diagnostic::Result;
use crate::misuse::{OUT_OF_RANGE, WRONG_TYPE};
use crate::value::{Float, Shape};
use crate::{Type, Walk};

/// The signed value of the integer constant `number`, which may be written signed or unsigned.
pub(crate) fn checked_int(walk: Walk<'_>, ty: Type, number: i128) -> Result<i128> {
    let Shape::Int(bits @ 1..) = ty.0 else {
        return Err(walk.misuse(WRONG_TYPE, format!("an integer cannot be {}", walk.type_text(ty)?)));
    };
    let fits = bits >= 128 || number >> bits == 0 || number >> (bits - 1) == -1;
    require!(walk, fits, OUT_OF_RANGE, "{number} does not fit in i{bits}");
    let unused = 128 - bits.min(128);
    Ok(number << unused >> unused)
}

/// The bits of a floating-point constant.
pub(crate) fn float_bits(walk: Walk<'_>, ty: Type, float: Float) -> Result<u128> {
    let Shape::Float(kind) = ty.0 else {
        return Err(walk.misuse(WRONG_TYPE, format!("a float cannot be {}", walk.type_text(ty)?)));
    };
    Ok(match (float, kind) {
        (Float::Exact(bits), _) => {
            let fits = bits.checked_shr(kind.bits()).unwrap_or(0) == 0;
            require!(walk, fits, OUT_OF_RANGE, "{bits:#x} has more bits than {kind}");
            bits
        }
        // A `ppc_fp128` is the sum of two doubles, with the larger in the low bits.
        (Float::Rounded(bits), FloatKind::Double | FloatKind::PpcFp128) => bits.into(),
        (Float::Rounded(bits), FloatKind::Float) => (f64::from_bits(bits) as f32).to_bits().into(),
        (Float::Rounded(bits), FloatKind::Half) => rounded::<Half>(bits),
        (Float::Rounded(bits), FloatKind::BFloat) => rounded::<BFloat>(bits),
        (Float::Rounded(bits), FloatKind::X86Fp80) => rounded::<X87DoubleExtended>(bits),
        (Float::Rounded(bits), FloatKind::Fp128) => rounded::<Quad>(bits),
    })
}

fn rounded<Format: rustc_apfloat::Float>(double: u64) -> u128
where
    Double: FloatConvert<Format>,
{
    <Double as rustc_apfloat::Float>::from_bits(double.into()).convert(&mut false).value.to_bits()
}
