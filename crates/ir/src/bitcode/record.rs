//! One record, and the ways in which its operands hold numbers and strings.

use num_bigint::{BigInt, BigUint};
use smallvec::SmallVec;

use super::error::{Step, damaged, unknown};
use crate::Align;

#[derive(Default)]
pub(super) struct Record<'a> {
    pub code: u64,
    pub operands: Vec<u64>,
    pub blob: &'a [u8],
    /// The bit of the file at which it starts.
    pub position: usize,
}

impl Record<'_> {
    #[inline]
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.operands)
    }
}

/// The operands of a record that have not been read yet.
pub(super) struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn next(&mut self) -> Step<u64> {
        self.optional().map_or_else(too_short, Ok)
    }

    /// An operand that older releases do not write.
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn flag(&mut self) -> Step<bool> {
        flag(self.next()?)
    }

    #[inline]
    pub fn small(&mut self) -> Step<u32> {
        small(self.next()?)
    }

    pub fn take(&mut self, count: u64) -> Step<&'r [u64]> {
        usize::try_from(count).ok().and_then(|count| self.0.split_off(..count)).map_or_else(too_short, Ok)
    }

    /// A length, and then that many operands.
    pub fn counted(&mut self) -> Step<&'r [u64]> {
        let count = self.next()?;
        self.take(count)
    }

    /// The operands before the next 0, which is taken too.
    pub fn until_zero(&mut self) -> Step<&'r [u64]> {
        let taken = self.take(self.0.iter().take_while(|&&operand| operand != 0).count() as u64)?;
        self.next().map(|_| taken)
    }

    pub fn rest(&mut self) -> &'r [u64] {
        std::mem::take(&mut self.0)
    }

    /// The two bounds of a range of integers that are `width` bits wide.
    pub fn range(&mut self, width: u64) -> Step<[BigInt; 2]> {
        if width <= 64 {
            return Ok([signed(self.next()?).into(), signed(self.next()?).into()]);
        }
        let counts = self.next()?;
        Ok([wide(self.take(counts & 0xffff_ffff)?), wide(self.take(counts >> 32)?)])
    }

    /// Ends a record. Releases append operands, whose zero means that the new feature is not used.
    #[inline]
    pub fn finish(self, what: &str) -> Step {
        match self.0.iter().all(|&operand| operand == 0) {
            true => Ok(()),
            false => unknown(format_args!("further operands of {what}")),
        }
    }
}

#[cold]
fn too_short<T>() -> Step<T> {
    damaged("a record has too few operands")
}

#[inline]
pub(super) fn flag(operand: u64) -> Step<bool> {
    if operand <= 1 { Ok(operand == 1) } else { unknown(format_args!("value {operand} of a flag")) }
}

#[inline]
pub(super) fn small(operand: u64) -> Step<u32> {
    u32::try_from(operand).or_else(|_| damaged(format_args!("the number {operand} is too large for its place")))
}

/// An address space, which has 24 bits.
pub(super) fn address_space(operand: u64) -> Step<u32> {
    if operand < 1 << 24 { Ok(operand as u32) } else { damaged(format_args!("there is no address space {operand}")) }
}

/// A magnitude with its sign in the lowest bit. Minus zero stands for the least number.
#[inline]
pub(super) fn signed(operand: u64) -> i64 {
    match operand {
        1 => i64::MIN,
        _ if operand & 1 == 1 => -((operand >> 1) as i64),
        _ => (operand >> 1) as i64,
    }
}

/// The bits of an integer as [`signed`] words, lowest first.
pub(super) fn wide(words: &[u64]) -> BigInt {
    let bytes: Vec<u8> = words.iter().flat_map(|&word| signed(word).to_le_bytes()).collect();
    BigUint::from_bytes_le(&bytes).into()
}

/// One more than the logarithm of an alignment, or 0 for none.
#[inline]
pub(super) fn alignment(operand: u64) -> Step<Option<Align>> {
    match operand {
        0 => Ok(None),
        1..=33 => Ok(Align::new(1 << (operand - 1))),
        _ => damaged("an alignment is larger than 2^32"),
    }
}

pub(super) fn bytes(operands: &[u64]) -> Step<SmallVec<[u8; 64]>> {
    if operands.iter().any(|&operand| operand > 0xff) {
        return damaged("a string holds a number that is not a byte");
    }
    Ok(operands.iter().map(|&operand| operand as u8).collect())
}
