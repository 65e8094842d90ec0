//! The numbers in constants and inputs: mostly boundaries, and neighbours of the constants already in the unit.

use llvet_ir::{Constant, ConstantKind, Module, Type};
use llvet_semantics::float::Format;
use llvet_semantics::{Bits, Scalar, State, Value};

use crate::random::Random;

/// The constants of one unit. Inputs near them are the ones that tell `<` from `<=`.
#[derive(Default)]
pub struct Numbers {
    integers: Vec<i128>,
    doubles: Vec<u128>,
}

impl Numbers {
    /// Makes later draws favour this value of the scalar type `ty`.
    pub fn remember(&mut self, m: &Module, ty: Type, bits: u128) {
        match format_of(m, ty) {
            Some(format) => self.doubles.push(format.convert(bits, Format::Double)),
            None => self.integers.push(signed(width_of(m, ty), bits)),
        }
    }

    /// The bits of a number of the scalar type `ty`.
    pub fn draw(&self, random: &Random, m: &Module, ty: Type) -> u128 {
        match format_of(m, ty) {
            Some(format) => self.float(random, format),
            None => self.integer(random, width_of(m, ty)),
        }
    }

    fn integer(&self, random: &Random, width: u32) -> u128 {
        let (sign, power) = (1u128 << (width - 1), 1u128 << random.below(width));
        let known = random.any(&self.integers).map_or(power, |&known| known as u128);
        let nudged = |bits: u128| bits.wrapping_add_signed(random.pick(&[0, 0, 0, 1, -1]));
        let bits = match random.below(20) {
            0..=2 => random.pick(&[0, 0, 1, u128::MAX]),
            3 | 4 => random.pick(&[sign, sign, sign - 1, sign + 1, sign.wrapping_sub(2)]),
            5 | 6 => random.below(width + 2).into(),
            7 => random.below(9).into(),
            8 => u128::from(random.between(1, 9)).wrapping_neg(),
            9 | 10 => nudged(power),
            11 => random.pick(&[power - 1, power.wrapping_neg(), !power]),
            12..=15 => nudged(known),
            16 => nudged(random.pick(&[
                known.wrapping_neg(),
                !known,
                known << 1,
                known ^ sign,
                (known as i128 >> 1) as u128,
            ])),
            17 => random.bits() & (power - 1),
            _ => random.bits(),
        };
        bits & ones(width)
    }

    /// Never a signaling NaN, whose treatment LangRef leaves open.
    fn float(&self, random: &Random, format: Format) -> u128 {
        let infinity = format.infinity();
        let least_normal = infinity & infinity.wrapping_neg();
        let known = random.any(&self.doubles).map_or(0, |&known| Format::Double.convert(known, format));
        let magnitude = match random.below(16) {
            0..=2 => 0,
            3 => infinity,
            4 => infinity | least_normal >> 1,
            5 => random.pick(&[1, least_normal - 1, least_normal, infinity - 1]),
            6..=8 => float(format, random.pick(&[1.0, 1.0, 2.0, 0.5, 1.5, 2.5, 3.0, 0.1, 127.0, 255.0])),
            9 | 10 => float(format, (1u128 << random.pick(&[2, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64])) as f64),
            11 => float(format, f64::from(random.below(400)) / 4.0),
            12 | 13 => known & (format.sign() - 1),
            14 => ((known & (format.sign() - 1)) + 1).saturating_sub(random.pick(&[0, 2])).min(infinity),
            _ => random.bits() % infinity,
        };
        if random.chance(35) { magnitude | format.sign() } else { magnitude }
    }
}

/// The nearest float of `format`.
pub fn float(format: Format, value: f64) -> u128 {
    Format::Double.convert(value.to_bits().into(), format)
}

/// `width` set bits.
pub fn ones(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// `bits` as a signed number of `width` bits.
pub fn signed(width: u32, bits: u128) -> i128 {
    (bits as i128) << (128 - width) >> (128 - width)
}

/// The format of a float type or of its lanes.
pub fn format_of(m: &Module, ty: Type) -> Option<Format> {
    m.types.float_kind(m.types.scalar(ty)).and_then(Format::of)
}

/// The width of a scalar type or of a vector's lanes.
pub fn width_of(m: &Module, ty: Type) -> u32 {
    m.types.primitive_bits(m.types.scalar(ty)).unwrap_or(64)
}

/// The types of the lanes or members of `ty`; `None` for a scalar.
pub fn member_types(m: &Module, ty: Type) -> Option<Vec<Type>> {
    match m.types.lanes(ty) {
        Some((lanes, _)) => Some(vec![m.types.scalar(ty); lanes as usize]),
        None => m.types.is_aggregate(ty).then(|| (0..).map_while(|index| m.types.member(ty, index)).collect()),
    }
}

/// A value of type `ty` with the scalars that `scalar` gives for each scalar type.
pub fn assemble(m: &Module, ty: Type, scalar: &mut impl FnMut(Type) -> Scalar) -> Value {
    match member_types(m, ty) {
        Some(members) => Value::List(members.into_iter().map(|member| assemble(m, member, scalar)).collect()),
        None => scalar(ty).into(),
    }
}

/// A defined scalar of type `ty`.
pub fn scalar(m: &Module, ty: Type, bits: u128) -> Scalar {
    Scalar::defined(Bits::new(width_of(m, ty), bits))
}

/// The constant for `value`, which holds no pointer.
pub fn constant(m: &mut Module, ty: Type, value: &Value) -> Constant {
    let kind = match value {
        Value::List(parts) if parts.is_empty() => return m.zero(ty),
        Value::List(parts) => {
            let types = member_types(m, ty).unwrap_or_default();
            let members = types.into_iter().zip(parts).map(|(ty, part)| constant(m, ty, part)).collect();
            return m.aggregate(ty, members);
        }
        Value::Scalar(Scalar { state: State::Poison(_), .. }) => ConstantKind::Poison,
        Value::Scalar(Scalar { state: State::Undef(_), .. }) => ConstantKind::Undef,
        Value::Scalar(scalar) if format_of(m, ty).is_some() => ConstantKind::Float(scalar.bits.low_u128()),
        Value::Scalar(scalar) => ConstantKind::Int(scalar.bits.low_u128()),
    };
    m.constants.intern(ty, kind)
}
