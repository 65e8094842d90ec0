//! Wide characters in the program's memory, and their multibyte encoding.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Errno, Failure};

/// The size of a `wchar_t`.
pub(crate) const UNIT: u64 = 4;

/// The multibyte encoding of a locale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    #[default]
    Ascii,
    Utf8,
}

impl Encoding {
    /// That of the process's locale.
    pub(crate) fn current(c: &Call<'_>) -> Self {
        *c.state.get()
    }

    /// `MB_CUR_MAX`.
    pub(crate) fn longest(self) -> u64 {
        if self == Self::Utf8 { 6 } else { 1 }
    }

    pub(crate) fn encode(self, wide: u32, bytes: &mut Vec<u8>) -> Result<(), Errno> {
        let character = char::from_u32(wide).filter(|character| self == Self::Utf8 || character.is_ascii());
        bytes.extend_from_slice(character.ok_or(Errno::ILSEQ)?.encode_utf8(&mut [0; 4]).as_bytes());
        Ok(())
    }

    /// The one character that `bytes` make; `None` if they only start one.
    pub(crate) fn decode(self, bytes: &[u8]) -> Result<Option<u32>, Errno> {
        match std::str::from_utf8(bytes) {
            _ if self == Self::Ascii && !bytes.is_ascii() => Err(Errno::ILSEQ),
            Ok(text) => Ok(text.chars().next().map(u32::from)),
            Err(error) => error.error_len().map_or(Ok(None), |_| Err(Errno::ILSEQ)),
        }
    }

    pub(crate) fn decode_all(self, bytes: &[u8]) -> Result<Vec<u32>, Errno> {
        let text = std::str::from_utf8(bytes).ok().filter(|text| self == Self::Utf8 || text.is_ascii());
        Ok(text.ok_or(Errno::ILSEQ)?.chars().map(u32::from).collect())
    }
}

/// Ends the run if `text` has a character of several bytes, for a function that takes each byte for one.
pub(crate) fn require_single_bytes(c: &mut Call<'_>, text: &[u8]) -> Result<(), Stop> {
    let is_plain = Encoding::current(c) == Encoding::Ascii || text.is_ascii();
    if is_plain { Ok(()) } else { Err(c.unsupported(format_args!("of multibyte characters"))) }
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
