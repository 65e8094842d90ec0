//! Which bits of an integer are known, and how operations pass that on.

use llvet_ir::{BinaryOp, CastOp};
use llvet_semantics::int::Word;

/// The bits that are surely 0 and surely 1 in an integer of up to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KnownBits {
    pub width: u32,
    pub zeros: u64,
    pub ones: u64,
}

fn low_bits(count: u32) -> u64 {
    if count == 0 { 0 } else { Word::new(count.min(64)).mask() }
}

impl KnownBits {
    pub fn new(width: u32, zeros: u64, ones: u64) -> Self {
        Self { width, zeros: zeros & low_bits(width), ones: ones & low_bits(width) }
    }

    pub fn unknown(width: u32) -> Self {
        Self::new(width, 0, 0)
    }

    /// The leading bits that all numbers from `min` to `max` share.
    pub fn between(width: u32, min: u64, max: u64) -> Self {
        let shared = !low_bits(64 - (min ^ max).leading_zeros());
        Self::new(width, !min & shared, min & shared)
    }

    /// The bits that may be 1, which is also the largest unsigned value.
    pub fn possible(self) -> u64 {
        !self.zeros & low_bits(self.width)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub fn is_contradictory(self) -> bool {
        self.zeros & self.ones != 0
    }

    /// What is known of a value of which both hold.
    pub fn both(self, other: Self) -> Self {
        Self::new(self.width, self.zeros | other.zeros, self.ones | other.ones)
    }

    /// What is known of a value of which one holds.
    pub fn either(self, other: Self) -> Self {
        Self::new(self.width, self.zeros & other.zeros, self.ones & other.ones)
    }

    fn not(self) -> Self {
        Self::new(self.width, self.ones, self.zeros)
    }

    /// Applies to both masks a function that only moves and copies bits.
    fn map(self, width: u32, move_bits: impl Fn(u64) -> u64) -> Self {
        Self::new(width, move_bits(self.zeros), move_bits(self.ones))
    }

    /// A bit of a sum is known where both operands' bits are, and the least and the greatest sum carry alike into it.
    fn add(self, other: Self, carry: u64) -> Self {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let greatest = self.possible().wrapping_add(other.possible()).wrapping_add(carry);
        let carries_differ = (least ^ self.ones ^ other.ones) ^ (greatest ^ self.possible() ^ other.possible());
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !carries_differ;
        Self::new(self.width, !least & known, least & known)
    }

    pub fn binary(op: BinaryOp, a: Self, b: Self) -> Self {
        let (width, word) = (a.width, Word::new(a.width));
        let amount = (b.ones == b.possible() && b.ones < width.into()).then_some(b.ones as u32);
        match (op, amount) {
            (BinaryOp::And, _) => Self::new(width, a.zeros | b.zeros, a.ones & b.ones),
            (BinaryOp::Or, _) => Self::new(width, a.zeros & b.zeros, a.ones | b.ones),
            (BinaryOp::Xor, _) => {
                Self::new(width, a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)
            }
            (BinaryOp::Add, _) => a.add(b, 0),
            (BinaryOp::Sub, _) => a.add(b.not(), 1),
            (BinaryOp::Mul, _) => Self::new(width, low_bits(a.trailing_zeros() + b.trailing_zeros()), 0),
            (BinaryOp::Shl, Some(amount)) => Self::new(width, a.zeros << amount | low_bits(amount), a.ones << amount),
            (BinaryOp::Shl, None) => Self::new(width, low_bits(a.trailing_zeros()), 0),
            (BinaryOp::LShr, Some(amount)) => Self::new(width, !(a.possible() >> amount), a.ones >> amount),
            (BinaryOp::AShr, Some(amount)) => a.map(width, |mask| (word.signed(mask) >> amount) as u64),
            _ => Self::unknown(width),
        }
    }

    /// Through `trunc`, `zext` or `sext`.
    pub fn cast(self, op: CastOp, width: u32) -> Self {
        match op {
            CastOp::SExt => self.map(width, |mask| Word::new(self.width).signed(mask) as u64),
            _ => Self::new(width, !self.possible(), self.ones),
        }
    }
}
