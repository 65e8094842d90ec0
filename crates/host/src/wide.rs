//! Wide strings, and their conversion to and from multibyte strings. `wchar_t` has 32 bits.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::string::copy::copy_apart;
use crate::table::Table;

const UNIT: u64 = 4;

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
    ("wcscpy __wcscpy_chk", |c| {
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
    ("wcscmp wcscoll", |c| compare(c, u64::MAX, Some(0))),
    ("wcsncmp wmemcmp", |c| {
        let limit = c.size(2)?;
        compare(c, limit, (c.name == "wcsncmp").then_some(0))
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
    ("btowc wctob", |c| {
        let character = c.int(0)?;
        c.give(if (0..0x80).contains(&character) { character } else { -1 })
    }),
    ("mbsinit", |c| {
        let state = c.pointer(0)?;
        let is_initial = state.is_null() || c.load_int(state)? == 0;
        c.give(is_initial)
    }),
    ("mbrtowc mbrtoc32", |c| {
        let (result, state) = (c.pointer(0)?, conversion_state(c, 3)?);
        decode_one(c, result, 1, Some(state))
    }),
    ("mbrlen __mbrlen", |c| {
        let state = conversion_state(c, 2)?;
        decode_one(c, Pointer::NULL, 0, Some(state))
    }),
    ("mbtowc", |c| {
        let result = c.pointer(0)?;
        decode_one(c, result, 1, None)
    }),
    ("mblen", |c| decode_one(c, Pointer::NULL, 0, None)),
    ("wcrtomb c32rtomb wctomb", |c| {
        let (to, wide, mut bytes) = (c.pointer(0)?, c.int(1)?, Vec::new());
        if to.is_null() {
            return c.give(c.name != "wctomb");
        }
        c.system.locale.encoding().encode(wide as u32, &mut bytes)?;
        c.guest.write(to, &bytes)?;
        c.give(bytes.len())
    }),
    ("mbstowcs mbsrtowcs", |c| convert_string(c, "mbsrtowcs", decode_string)),
    ("wcstombs wcsrtombs", |c| convert_string(c, "wcsrtombs", encode_string)),
];

impl Call<'_> {
    /// Inspects a wide string that needs no end if it has `limit` characters.
    pub(crate) fn wide_text(&mut self, start: Pointer, limit: u64) -> Result<Vec<u32>, Stop> {
        let units = (0..limit).map(|index| self.load_int(start.offset(index * UNIT)).map(|wide| wide as u32));
        units.take_while(|unit| *unit != Ok(0)).collect()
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
    let (a, b) = (c.pointer(0)?, c.pointer(1)?);
    for offset in (0..limit).map(|index| index * UNIT) {
        let (x, y) = (c.load_int(a.offset(offset))?, c.load_int(b.offset(offset))?);
        if x != y || Some(x) == end {
            return c.give(x.cmp(&y) as i32);
        }
    }
    c.give(0)
}

/// An `mbstate_t` holds a count, and that many bytes of an unfinished character.
fn conversion_state(c: &mut Call<'_>, index: usize) -> Result<Pointer, Stop> {
    let state = c.pointer(index)?;
    if state.is_null() { c.variable(c.name, 8, |_, _| Ok(())) } else { Ok(state) }
}

/// The text is argument `first`, and its length follows it.
fn decode_one(c: &mut Call<'_>, result: Pointer, first: usize, state: Option<Pointer>) -> Outcome {
    const INCOMPLETE: i64 = -2;
    let (text, limit, mut bytes) = (c.pointer(first)?, c.size(first + 1)?, Vec::new());
    if let Some(state) = state {
        let held = c.load_int(state)? as u64;
        bytes = c.text_within(state.offset(4), held.min(3))?.to_vec();
        c.zero(state, 8)?;
    }
    if text.is_null() {
        return c.give(0);
    }
    for index in 0..limit {
        bytes.push(c.guest.inspect(text.offset(index), 1)?[0]);
        if let Some(wide) = c.system.locale.encoding().decode(&bytes)? {
            if !result.is_null() {
                c.store_int(result, wide as i32)?;
            }
            return c.give(if wide == 0 { 0 } else { index + 1 });
        }
    }
    let state = state.ok_or(Errno::ILSEQ)?;
    c.store_int(state, bytes.len() as i32)?;
    c.write_bytes(state.offset(4), &bytes)?;
    c.give(INCOMPLETE)
}

/// Converts into `to`, unless it is null, at most `limit` units. Gives their number and where the source goes on,
/// which is null once its end has been converted.
type Conversion = fn(&mut Call<'_>, Pointer, Pointer, u64) -> Result<(u64, Pointer), Failure>;

/// The function named `restartable` takes its source by reference.
fn convert_string(c: &mut Call<'_>, restartable: &str, convert: Conversion) -> Outcome {
    let (to, source, limit) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    let from = if c.name == restartable { c.load_pointer(source)? } else { source };
    let (count, rest) = convert(c, to, from, if to.is_null() { u64::MAX } else { limit })?;
    if c.name == restartable && !to.is_null() {
        c.store_pointer(source, rest)?;
    }
    c.give(count)
}

fn decode_string(c: &mut Call<'_>, to: Pointer, mut from: Pointer, limit: u64) -> Result<(u64, Pointer), Failure> {
    let (mut count, mut bytes) = (0, Vec::new());
    while count < limit {
        bytes.push(c.guest.inspect(from, 1)?[0]);
        from = from.offset(1);
        let Some(wide) = c.system.locale.encoding().decode(&bytes)? else { continue };
        if !to.is_null() {
            c.store_int(to.offset(count * UNIT), wide as i32)?;
        }
        if wide == 0 {
            return Ok((count, Pointer::NULL));
        }
        bytes.clear();
        count += 1;
    }
    Ok((count, from))
}

fn encode_string(c: &mut Call<'_>, to: Pointer, mut from: Pointer, limit: u64) -> Result<(u64, Pointer), Failure> {
    let mut count = 0;
    while count < limit {
        let (wide, mut bytes) = (c.load_int(from)? as u32, Vec::new());
        c.system.locale.encoding().encode(wide, &mut bytes)?;
        if bytes.len() as u64 > limit - count {
            break;
        } else if !to.is_null() {
            c.guest.write(to.offset(count), &bytes)?;
        }
        if wide == 0 {
            return Ok((count, Pointer::NULL));
        }
        (count, from) = (count + bytes.len() as u64, from.offset(UNIT));
    }
    Ok((count, from))
}
