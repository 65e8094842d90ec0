//! Wide strings. `wchar_t` has 32 bits.

pub(crate) mod multibyte;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Failure, Outcome};
use crate::ctype::lower_wide;
use crate::errno::Errno;
use crate::string::copy::copy_apart;
use crate::table::Table;

/// The size of a `wchar_t`.
pub(crate) const UNIT: u64 = 4;

/// The multibyte encoding of a locale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Ascii,
    Utf8,
}

impl Encoding {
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

pub(crate) const FUNCTIONS: Table = &[
    ("wcslen", |c| {
        let length = wide_argument(c, 0, u64::MAX)?.len();
        c.give(length)
    }),
    ("wcsnlen", |c| {
        let limit = c.size(1)?;
        let length = wide_argument(c, 0, limit)?.len();
        c.give(length)
    }),
    ("wcscpy", |c| {
        let (to, from, length) = (c.pointer(0)?, c.pointer(1)?, wide_argument(c, 1, u64::MAX)?.len() as u64);
        copy_apart(c, to, from, (length + 1) * UNIT)?;
        c.give(to)
    }),
    ("wcsncpy", |c| {
        let (to, from, size) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
        let length = c.wide_text(from, size)?.len() as u64;
        copy_apart(c, to, from, length * UNIT)?;
        c.zero(to.offset(length * UNIT), (size - length).saturating_mul(UNIT))?;
        c.give(to)
    }),
    ("wcscat wcsncat", |c| {
        let (to, from, limit) = (c.pointer(0)?, c.pointer(1)?, optional_limit(c, "wcscat")?);
        let (end, length) =
            (to.offset(c.wide_text(to, u64::MAX)?.len() as u64 * UNIT), c.wide_text(from, limit)?.len() as u64);
        copy_apart(c, end, from, length * UNIT)?;
        c.zero(end.offset(length * UNIT), UNIT)?;
        c.give(to)
    }),
    ("wcsdup", |c| {
        let (from, size) = (c.pointer(0)?, (wide_argument(c, 0, u64::MAX)?.len() as u64 + 1) * UNIT);
        let copy = c.malloc(size)?;
        c.move_bytes(copy, from, size)?;
        c.give(copy)
    }),
    ("wcscmp wcscoll wcscasecmp", |c| compare(c, u64::MAX, Some(0))),
    ("wcsncmp wcsncasecmp wmemcmp", |c| {
        let limit = c.size(2)?;
        compare(c, limit, (c.name != "wmemcmp").then_some(0))
    }),
    ("wcschr wcsrchr", |c| {
        let (mut text, wanted) = (wide_argument(c, 0, u64::MAX)?, c.int(1)? as u32);
        text.push(0);
        let mut matches = (0..text.len()).filter(|&index| text[index] == wanted);
        give_found(c, if c.name == "wcschr" { matches.next() } else { matches.next_back() })
    }),
    ("wcsstr", |c| {
        let (text, needle) = (wide_argument(c, 0, u64::MAX)?, wide_argument(c, 1, u64::MAX)?);
        give_found(c, (0..=text.len()).find(|&index| text[index..].starts_with(&needle)))
    }),
    ("wcsspn wcscspn wcspbrk", |c| {
        let (text, set) = (wide_argument(c, 0, u64::MAX)?, wide_argument(c, 1, u64::MAX)?);
        let index = text.iter().position(|wide| set.contains(wide) != (c.name == "wcsspn"));
        if c.name == "wcspbrk" { give_found(c, index) } else { c.give(index.unwrap_or(text.len())) }
    }),
    ("wcstok", |c| {
        let (start, set, state) = (c.pointer(0)?, wide_argument(c, 1, u64::MAX)?, c.pointer(2)?);
        let mut next = if start.is_null() { c.load_pointer(state)? } else { start };
        let mut token = Pointer::NULL;
        while !next.is_null() {
            let (here, wide) = (next, c.load_int(next)? as u32);
            next = if wide == 0 { Pointer::NULL } else { here.offset(UNIT) };
            if set.contains(&wide) && !token.is_null() {
                c.zero(here, UNIT)?;
                break;
            } else if wide != 0 && !set.contains(&wide) && token.is_null() {
                token = here;
            }
        }
        c.store_pointer(state, next)?;
        c.give(token)
    }),
    ("wcsxfrm", |c| {
        let (to, mut text, size) = (c.pointer(0)?, wide_argument(c, 1, u64::MAX)?, c.size(2)?);
        text.push(0);
        c.write_wide_units(to, &text[..size.min(text.len() as u64) as usize])?;
        c.give(text.len() - 1)
    }),
    ("wmemchr", |c| {
        let (start, wanted, count) = (c.pointer(0)?, c.int(1)?, c.size(2)?);
        for unit in (0..count).map(|index| start.offset(index * UNIT)) {
            if c.load_int(unit)? == wanted {
                return c.give(unit);
            }
        }
        c.give(Pointer::NULL)
    }),
    ("wmemcpy wmemmove", |c| {
        let (to, from, size) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?.saturating_mul(UNIT));
        if c.name == "wmemcpy" { copy_apart(c, to, from, size) } else { c.move_bytes(to, from, size) }?;
        c.give(to)
    }),
    ("wmemset", |c| {
        let (to, wide, count) = (c.pointer(0)?, c.int(1)?, c.size(2)?);
        (0..count).try_for_each(|index| c.store_int(to.offset(index * UNIT), wide))?;
        c.give(to)
    }),
];

impl Call<'_> {
    /// Inspects a wide string that needs no end if it has `limit` characters.
    pub(crate) fn wide_text(&mut self, start: Pointer, limit: u64) -> Result<Vec<u32>, Stop> {
        let units = (0..limit).map(|index| self.load_int(start.offset(index * UNIT)).map(|wide| wide as u32));
        units.take_while(|unit| *unit != Ok(0)).collect()
    }

    /// A wide string argument, for a function that works on bytes.
    pub(crate) fn wide_as_utf8(&mut self, index: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        wide_argument(self, index, u64::MAX)?
            .into_iter()
            .try_for_each(|wide| Encoding::Utf8.encode(wide, &mut bytes))?;
        Ok(bytes)
    }

    pub(crate) fn write_wide_units(&mut self, start: Pointer, units: &[u32]) -> Result<(), Stop> {
        let order = if self.guest.is_big_endian() { u32::to_be_bytes } else { u32::to_le_bytes };
        self.write_bytes(start, &units.iter().copied().flat_map(order).collect::<Vec<_>>())
    }
}

fn wide_argument(c: &mut Call<'_>, index: usize, limit: u64) -> Result<Vec<u32>, Stop> {
    let start = c.pointer(index)?;
    c.wide_text(start, limit)
}

fn optional_limit(c: &mut Call<'_>, unlimited: &str) -> Result<u64, Stop> {
    if c.name == unlimited { Ok(u64::MAX) } else { c.size(2) }
}

fn give_found(c: &mut Call<'_>, index: Option<usize>) -> Outcome {
    let start = c.pointer(0)?;
    c.give(index.map_or(Pointer::NULL, |index| start.offset(index as u64 * UNIT)))
}

fn compare(c: &mut Call<'_>, limit: u64, end: Option<i32>) -> Outcome {
    let (a, b, ignores_case) = (c.pointer(0)?, c.pointer(1)?, c.name.ends_with("casecmp"));
    for offset in (0..limit).map(|index| index * UNIT) {
        let (x, y) = (c.load_int(a.offset(offset))?, c.load_int(b.offset(offset))?);
        let (x, y) = if ignores_case && x != y { (lower_wide(c, x)?, lower_wide(c, y)?) } else { (x, y) };
        if x != y || Some(x) == end {
            return c.give(x.cmp(&y) as i32);
        }
    }
    c.give(0)
}
