//! Splits addresses into aligned 8-byte words, the grain at which races are recorded.

use std::ops::Range;

/// The aligned 8-byte words that some addresses touch: the index of each, and the mask of its bytes that are covered.
#[inline(always)]
pub fn words(Range { mut start, end }: Range<u64>) -> impl Iterator<Item = (u64, u8)> {
    std::iter::from_fn(move || {
        let count = end.checked_sub(start).filter(|&left| left > 0)?.min(8 - start % 8);
        start += count;
        single_word(start - count, count)
    })
}

/// The same, if they lie in one word.
#[inline(always)]
pub fn single_word(address: u64, length: u64) -> Option<(u64, u8)> {
    (length <= 8 - address % 8).then(|| (address / 8, (((1u32 << length) - 1) << (address % 8)) as u8))
}
