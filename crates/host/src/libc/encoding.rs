//! Wide characters in the program's memory, and their multibyte encoding.

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use crate::call::{Call, Errno, Failure};

/// The size of a `wchar_t`.
pub(crate) const UNIT: u64 = 4;

/// The categories of a locale, with `LC_ALL`.
pub(super) const CATEGORY_COUNT: usize = 13;

/// The multibyte encoding of a locale. glibc's UTF-8 is the original one, which reaches 2^31 in six bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    #[default]
    Ascii,
    Utf8,
}

/// The encodings of the locales that are in use.
#[derive(Clone, Default)]
pub(super) struct Encodings {
    pub(super) process: Encoding,
    pub(super) threads: FxHashMap<ThreadId, Encoding>,
}

impl Encoding {
    /// That of the running thread's locale.
    pub(crate) fn current(c: &Call<'_>) -> Self {
        let Encodings { process, threads } = c.state.get();
        if threads.is_empty() { *process } else { *threads.get(&c.guest.thread()).unwrap_or(process) }
    }

    /// That of the `locale_t` that is an argument.
    pub(crate) fn of_argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let locale = c.pointer(index)?;
        Ok(Self::of_locale_named(&category_name(c, locale, 0)?))
    }

    pub(super) fn of_locale_named(name: &[u8]) -> Self {
        if name == b"C" { Self::Ascii } else { Self::Utf8 }
    }

    /// What `nl_langinfo` and `iconv` call it.
    pub(super) fn codeset(self) -> &'static str {
        if self == Self::Utf8 { "UTF-8" } else { "ANSI_X3.4-1968" }
    }

    /// `MB_CUR_MAX`.
    pub(crate) fn longest(self) -> u64 {
        if self == Self::Utf8 { 6 } else { 1 }
    }

    pub(crate) fn encode(self, wide: u32, bytes: &mut Vec<u8>) -> Result<(), Errno> {
        if wide < 0x80 {
            bytes.push(wide as u8);
        } else if self == Self::Utf8 && wide < 1 << 31 && !is_surrogate(wide) {
            let length = utf8_length(wide);
            bytes.push(!(u8::MAX >> length) | (wide >> (6 * (length - 1))) as u8);
            bytes.extend((0..length - 1).rev().map(|place| 0x80 | (wide >> (6 * place)) as u8 & 0x3f));
        } else if !is_tag(wide) {
            return Err(Errno::ILSEQ);
        }
        Ok(())
    }

    /// The one character that `bytes` make; `None` if they only start one.
    pub(crate) fn decode(self, bytes: &[u8]) -> Result<Option<u32>, Errno> {
        let Some((&first, rest)) = bytes.split_first() else { return Ok(None) };
        if first.is_ascii() {
            return Ok(Some(first.into()));
        } else if self == Self::Ascii || !matches!(first, 0xc2..=0xfd) || rest.iter().any(|byte| byte >> 6 != 0b10) {
            return Err(Errno::ILSEQ);
        }
        let length = first.leading_ones();
        if bytes.len() < length as usize {
            return Ok(None);
        }
        let high_bits = u32::from(first & (u8::MAX >> length));
        let wide = rest.iter().fold(high_bits, |wide, byte| wide << 6 | u32::from(byte & 0x3f));
        if utf8_length(wide) == length && !is_surrogate(wide) { Ok(Some(wide)) } else { Err(Errno::ILSEQ) }
    }

    pub(crate) fn decode_all(self, bytes: &[u8]) -> Result<Vec<u32>, Errno> {
        let (mut text, mut start) = (Vec::new(), 0);
        for end in 1..=bytes.len() {
            if let Some(wide) = self.decode(&bytes[start..end])? {
                text.push(wide);
                start = end;
            }
        }
        if start == bytes.len() { Ok(text) } else { Err(Errno::ILSEQ) }
    }
}

fn utf8_length(wide: u32) -> u32 {
    // A sequence of n bytes holds 5n + 1 bits.
    if wide < 0x80 { 1 } else { wide.ilog2().div_ceil(5) }
}

pub(super) fn is_surrogate(wide: u32) -> bool {
    matches!(wide, 0xd800..=0xdfff)
}

/// glibc drops Unicode's language tags where an encoding lacks them.
pub(crate) fn is_tag(wide: u32) -> bool {
    matches!(wide, 0xe0000..=0xe007f)
}

/// The name of one category's locale in a `locale_t`, where it follows a word for each category and three tables.
pub(super) fn category_name(c: &mut Call<'_>, locale: Pointer, category: usize) -> Result<Vec<u8>, Stop> {
    let name = c.load_pointer(locale.offset((CATEGORY_COUNT + 3 + category) as u64 * c.word_size()))?;
    Ok(c.text(name)?.to_vec())
}

/// Inspects a wide string that needs no end if it has `limit` characters.
pub(crate) fn wide_text(c: &mut Call<'_>, start: Pointer, limit: u64) -> Result<Vec<u32>, Stop> {
    let units = (0..limit).map(|index| c.load_int(start.offset(index * UNIT)).map(|wide| wide as u32));
    units.take_while(|unit| *unit != Ok(0)).collect()
}

/// A wide string argument, for a function that works on bytes.
pub(crate) fn wide_as_utf8(c: &mut Call<'_>, index: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    wide_argument(c, index, u64::MAX)?.into_iter().try_for_each(|wide| Encoding::Utf8.encode(wide, &mut bytes))?;
    Ok(bytes)
}

pub(crate) fn write_wide_units(c: &mut Call<'_>, start: Pointer, units: &[u32]) -> Result<(), Stop> {
    let order = if c.guest.is_big_endian() { u32::to_be_bytes } else { u32::to_le_bytes };
    c.write_bytes(start, &units.iter().copied().flat_map(order).collect::<Vec<_>>())
}

pub(super) fn wide_argument(c: &mut Call<'_>, index: usize, limit: u64) -> Result<Vec<u32>, Stop> {
    let start = c.pointer(index)?;
    wide_text(c, start, limit)
}
