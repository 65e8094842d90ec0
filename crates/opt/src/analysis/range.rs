//! The bounds of an integer, read as unsigned and as signed, and how operations pass them on.

use llvet_ir::{BinaryOp, CastOp, Flags};

/// The whole numbers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    pub fn unsigned(width: u32) -> Self {
        Self::new(0, (1 << width) - 1)
    }

    pub fn signed(width: u32) -> Self {
        Self::new(-1 << (width - 1), (1 << (width - 1)) - 1)
    }

    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub fn has(self, number: i128) -> bool {
        (self.min..=self.max).contains(&number)
    }

    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    pub fn both(self, other: Self) -> Self {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    pub fn either(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// The results of `add`, `sub` or `mul` if nothing wrapped.
    pub fn exact(op: BinaryOp, a: Self, b: Self) -> Option<Self> {
        match op {
            BinaryOp::Add => Some(Self::new(a.min + b.min, a.max + b.max)),
            BinaryOp::Sub => Some(Self::new(a.min - b.max, a.max - b.min)),
            BinaryOp::Mul => {
                let corners = [a.min, a.max].into_iter().flat_map(|a| [b.min, b.max].map(|b| a.saturating_mul(b)));
                corners.map(|corner| Self::new(corner, corner)).reduce(Self::either)
            }
            _ => None,
        }
    }

    /// What is left in a type with the values `all`, given whether a result outside them is poison or wraps.
    fn within(self, all: Self, overflow_is_poison: bool) -> Self {
        if overflow_is_poison || all.contains(self) { self.both(all) } else { all }
    }

    /// The same bits read as one of `all`, if that keeps them in one piece.
    fn read_as(self, all: Self) -> Self {
        let size = all.max - all.min + 1;
        let by = match self.min {
            min if min < all.min => size,
            min if min > all.max => -size,
            _ => 0,
        };
        Some(Self::new(self.min + by, self.max.saturating_add(by))).filter(|&it| all.contains(it)).unwrap_or(all)
    }
}

/// The bounds of an integer of up to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub width: u32,
    pub unsigned: Interval,
    pub signed: Interval,
}

impl Range {
    pub fn full(width: u32) -> Self {
        Self { width, unsigned: Interval::unsigned(width), signed: Interval::signed(width) }
    }

    pub fn is_empty(self) -> bool {
        self.unsigned.is_empty() || self.signed.is_empty()
    }

    /// The bounds of a value of which both hold, each reading narrowed by the other.
    pub fn both(self, other: Self) -> Self {
        let (all, signed) = (Self::full(self.width), self.signed.both(other.signed));
        let unsigned = self.unsigned.both(other.unsigned).both(signed.read_as(all.unsigned));
        Self { unsigned, signed: signed.both(unsigned.read_as(all.signed)), ..self }
    }

    pub fn either(self, other: Self) -> Self {
        Self { unsigned: self.unsigned.either(other.unsigned), signed: self.signed.either(other.signed), ..self }
    }

    pub fn binary(op: BinaryOp, flags: Flags, a: Self, b: Self) -> Self {
        let (all, x, y) = (Self::full(a.width), a.unsigned, b.unsigned);
        let unsigned = |min, max| Self { unsigned: Interval::new(min, max), ..all };
        let signed = |min, max| Self { signed: Interval::new(min, max), ..all };
        // A longer shift is poison, so any bound will do for it.
        let [least_shift, most_shift] = [y.min, y.max].map(|amount| amount.min(i128::from(a.width) - 1));
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
                let bound =
                    |a, b, all, flag| Interval::exact(op, a, b).map_or(all, |it| it.within(all, flags.contains(flag)));
                let signed = bound(a.signed, b.signed, all.signed, Flags::NSW);
                Self { unsigned: bound(x, y, all.unsigned, Flags::NUW), signed, ..all }
            }
            BinaryOp::Shl => {
                let factors = Interval::new(1 << least_shift, 1 << most_shift);
                Self::binary(BinaryOp::Mul, flags, a, Self { unsigned: factors, signed: factors, ..all })
            }
            BinaryOp::UDiv => unsigned(x.min / y.max.max(1), x.max / y.min.max(1)),
            BinaryOp::URem => unsigned(0, x.max.min(y.max - 1)),
            BinaryOp::SDiv if b.signed.min > 0 => signed(a.signed.min.min(0), a.signed.max.max(0)),
            BinaryOp::SRem if b.signed.min > 0 => {
                signed(a.signed.min.clamp(1 - b.signed.max, 0), a.signed.max.clamp(0, b.signed.max - 1))
            }
            BinaryOp::LShr => unsigned(x.min >> most_shift, x.max >> least_shift),
            BinaryOp::AShr => {
                let Interval { min, max } = a.signed;
                signed((min >> least_shift).min(min >> most_shift), (max >> least_shift).max(max >> most_shift))
            }
            BinaryOp::And => unsigned(0, x.max.min(y.max)),
            BinaryOp::Or if flags.contains(Flags::DISJOINT) => {
                Self::binary(BinaryOp::Add, Flags::NUW | Flags::NSW, a, b)
            }
            BinaryOp::Or => unsigned(x.min.max(y.min), all.unsigned.max),
            _ => all,
        }
    }

    /// Through `trunc`, `zext` or `sext`.
    pub fn cast(self, op: CastOp, flags: Flags, width: u32) -> Self {
        let all = Self::full(width);
        match op {
            CastOp::ZExt if flags.contains(Flags::NNEG) => {
                Self { unsigned: self.unsigned.both(Interval::signed(self.width)), signed: self.signed, width }
            }
            CastOp::ZExt => Self { unsigned: self.unsigned, ..all },
            CastOp::SExt => Self { signed: self.signed, ..all },
            _ => Self {
                unsigned: self.unsigned.within(all.unsigned, flags.contains(Flags::NUW)),
                signed: self.signed.within(all.signed, flags.contains(Flags::NSW)),
                width,
            },
        }
    }
}
