//! The types that the generator draws, and constants at their edges.

use std::fmt;

use fastrand::Rng;

/// Each float type with its bits, those of its exponent, and its name in an intrinsic.
const FLOATS: [(&str, u32, u32, &str); 6] = [
    ("float", 32, 8, "f32"),
    ("double", 64, 11, "f64"),
    ("x86_fp80", 80, 15, "f80"),
    ("half", 16, 5, "f16"),
    ("bfloat", 16, 8, "bf16"),
    ("fp128", 128, 15, "f128"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ty {
    Int(u32),
    /// By its index in [`FLOATS`].
    Float(usize),
    Pointer,
    Vector(u32, Box<Ty>),
    Array(u32, Box<Ty>),
    Struct(Vec<Ty>),
}

pub(super) fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

impl Ty {
    pub fn int(rng: &mut Rng) -> Self {
        Self::Int(pick(rng, &[1, 8, 8, 16, 17, 24, 32, 32, 48, 64, 64, 65, 96, 128, 128]))
    }

    pub fn float(rng: &mut Rng) -> Self {
        Self::Float(pick(rng, &[0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 4, 5]))
    }

    pub fn word(rng: &mut Rng) -> Self {
        let [a, b, c, d] = [8, 16, 32, 64].map(Self::Int);
        pick(rng, &[a, b, c, d, Self::Pointer, Self::Float(0), Self::Float(1)])
    }

    pub fn any(rng: &mut Rng) -> Self {
        match rng.u8(..10) {
            0..3 => Self::int(rng),
            3 => Self::float(rng),
            4 | 5 => Self::word(rng),
            6 => Self::word(rng).with_lanes(Some(rng.u32(1..5))),
            7 => Self::Array(rng.u32(1..3), Box::new(Self::int(rng))),
            _ => Self::Struct(
                (0..rng.u8(1..4)).map(|_| if rng.bool() { Self::word(rng) } else { Self::int(rng) }).collect(),
            ),
        }
    }

    pub fn with_lanes(self, lanes: Option<u32>) -> Self {
        lanes.map_or(self.clone(), |count| Self::Vector(count, Box::new(self)))
    }

    /// The bits of a scalar.
    pub fn width(&self) -> u32 {
        match *self {
            Self::Int(width) => width,
            Self::Float(index) => FLOATS[index].1,
            _ => 64,
        }
    }

    pub fn members(&self) -> Vec<Self> {
        match self {
            Self::Vector(count, member) | Self::Array(count, member) => vec![(**member).clone(); *count as usize],
            Self::Struct(members) => members.clone(),
            _ => Vec::new(),
        }
    }

    /// What stands for it in the name of an intrinsic.
    pub fn suffix(&self) -> String {
        match self {
            Self::Float(index) => FLOATS[*index].3.to_owned(),
            Self::Vector(count, lane) => format!("v{count}{}", lane.suffix()),
            _ => self.to_string(),
        }
    }

    pub fn constant(&self, rng: &mut Rng) -> String {
        let mut members =
            || Vec::from_iter(self.members().iter().map(|it| format!("{it} {}", it.constant(rng)))).join(", ");
        match *self {
            Self::Vector(..) => format!("<{}>", members()),
            Self::Array(..) => format!("[{}]", members()),
            Self::Struct(_) => format!("{{ {} }}", members()),
            _ if rng.u8(..40) == 0 => pick(rng, &["undef", "poison"]).to_owned(),
            Self::Pointer => pick(rng, &["null", "@text", "@global"]).to_owned(),
            Self::Int(width) => {
                let near = (1u128 << rng.u32(..width)).wrapping_add(rng.u128(..3)).wrapping_sub(1);
                let options = [near, near.wrapping_neg(), rng.u128(..u128::from(width)), rng.u128(..4), rng.u128(..)];
                decimal(pick(rng, &options), width)
            }
            Self::Float(index) => {
                let (_, width, exponent_bits, _) = FLOATS[index];
                let (places, highest) = (width - 1 - exponent_bits, (1u128 << exponent_bits) - 1);
                let [near, far] = [3, 66].map(|reach| (highest / 2 + rng.u128(..reach)).min(highest));
                let exponent = pick(rng, &[0, highest, highest - 1, highest / 2 - 1, near, near, near, far, far]);
                let options = [0, 0, u128::MAX, rng.u128(..), rng.u128(..8) << (places - 4)];
                let integer_bit = u128::from(width == 80 && exponent != 0) << 63;
                let fraction = pick(rng, &options) & ((1 << places) - 1) | integer_bit;
                let bits = u128::from(rng.u8(..3) == 0) << (width - 1) | exponent << places | fraction;
                format!("bitcast (i{width} {} to {self})", decimal(bits, width))
            }
        }
    }
}

fn decimal(bits: u128, width: u32) -> String {
    ((bits << (128 - width)) as i128 >> (128 - width)).to_string()
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(out, "i{width}"),
            Self::Float(index) => out.write_str(FLOATS[*index].0),
            Self::Pointer => out.write_str("ptr"),
            Self::Vector(count, lane) => write!(out, "<{count} x {lane}>"),
            Self::Array(count, member) => write!(out, "[{count} x {member}]"),
            Self::Struct(members) => {
                write!(out, "{{ {} }}", Vec::from_iter(members.iter().map(Self::to_string)).join(", "))
            }
        }
    }
}
