//! Bit patterns of any width.

mod arithmetic;

use num_bigint::BigUint;

/// A fixed-width bit pattern. Bits above the width are zero, and widths up to 128 never allocate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    width: u32,
    digits: Digits,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Digits {
    /// The low and the high half; a `u128` would double the alignment.
    Small([u64; 2]),
    Big(Box<BigUint>),
}

impl Bits {
    /// The low `width` bits of `value`.
    #[inline]
    pub fn new(width: u32, value: u128) -> Self {
        if width > 128 {
            return Self { width, digits: Digits::Big(Box::new(value.into())) };
        }
        let value = value & u128::MAX.checked_shr(128 - width).unwrap_or(0);
        Self { width, digits: Digits::Small([value as u64, (value >> 64) as u64]) }
    }

    /// The low `width` bits of 64-bit words, least significant first.
    pub fn from_words(width: u32, words: impl Iterator<Item = u64>) -> Self {
        let mut words = words.take(width.div_ceil(64) as usize);
        if width <= 128 {
            let mut next = || u128::from(words.next().unwrap_or(0));
            return Self::new(width, next() | next() << 64);
        }
        let value = BigUint::new(words.flat_map(|word| [word as u32, (word >> 32) as u32]).collect());
        Self { width, digits: Digits::Big(Box::new(value & ((BigUint::from(1u8) << width) - 1u8))) }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The `index`th 64-bit word, least significant first; zero beyond the width.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        match &self.digits {
            Digits::Small(words) => words.get(index).copied().unwrap_or(0),
            Digits::Big(value) => value.iter_u64_digits().nth(index).unwrap_or(0),
        }
    }

    /// The low 64 bits.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        self.word(0)
    }

    /// The low 128 bits.
    #[inline]
    pub fn low_u128(&self) -> u128 {
        u128::from(self.word(0)) | u128::from(self.word(1)) << 64
    }
}
