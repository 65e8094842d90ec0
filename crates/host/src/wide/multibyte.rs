//! Conversion between wide characters and the locale's multibyte encoding.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::UNIT;
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::table::Table;

pub(crate) const FUNCTIONS: Table = &[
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
