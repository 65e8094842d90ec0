//! Conversion between wide characters and the locale's multibyte encoding.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, sig};
use crate::libc::encoding::{Encoding, UNIT};

pub(crate) const FUNCTIONS: Table = &[
    on_linux("btowc wctob", sig!(fn(Int) -> Int), |c| {
        let character = c.int(0)?;
        c.give(if (0..0x80).contains(&character) { character } else { -1 })
    }),
    on_linux("mbsinit", sig!(fn(Ptr) -> Int), |c| {
        let state = c.pointer(0)?;
        let is_initial = state.is_null() || c.load_int(state)? == 0;
        c.give(is_initial)
    }),
    on_linux("mbrtowc", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), |c| decode_with_state(c, "the state of `mbrtowc`")),
    on_linux("mbrtoc32", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), |c| decode_with_state(c, "the state of `mbrtoc32`")),
    on_linux("mbrlen __mbrlen", sig!(fn(Ptr, Size, Ptr) -> Size), |c| {
        let state = conversion_state(c, 2, "the state of `mbrlen`")?;
        decode_one(c, Pointer::NULL, 0, Some(state))
    }),
    on_linux("mbtowc", sig!(fn(Ptr, Ptr, Size) -> Int), |c| {
        let result = c.pointer(0)?;
        decode_one(c, result, 1, None)
    }),
    on_linux("mblen", sig!(fn(Ptr, Size) -> Int), |c| decode_one(c, Pointer::NULL, 0, None)),
    on_linux("wcrtomb c32rtomb", sig!(fn(Ptr, Int, Ptr) -> Size), |c| encode_one(c, 1)),
    on_linux("wctomb", sig!(fn(Ptr, Int) -> Int), |c| encode_one(c, 0)),
    on_linux("mbstowcs", sig!(fn(Ptr, Ptr, Size) -> Size), |c| convert_string(c, decode_string)),
    on_linux("mbsrtowcs", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), |c| convert_restartably(c, decode_string)),
    on_linux("wcstombs", sig!(fn(Ptr, Ptr, Size) -> Size), |c| convert_string(c, encode_string)),
    on_linux("wcsrtombs", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), |c| convert_restartably(c, encode_string)),
];

/// An `mbstate_t` holds a count, and that many bytes of an unfinished character. Null stands for the function's own.
fn conversion_state(c: &mut Call<'_>, index: usize, own_state: &'static str) -> Result<Pointer, Stop> {
    let state = c.pointer(index)?;
    if state.is_null() { c.variable(own_state, 8, |_, _| Ok(())) } else { Ok(state) }
}

/// The text is argument `first`, and its length follows it.
fn decode_one(c: &mut Call<'_>, result: Pointer, first: usize, state: Option<Pointer>) -> LibraryResult {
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
        if let Some(wide) = Encoding::current(c).decode(&bytes)? {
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

fn convert_string(c: &mut Call<'_>, convert: Conversion) -> LibraryResult {
    let (to, from, limit) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    let (count, _) = convert(c, to, from, if to.is_null() { u64::MAX } else { limit })?;
    c.give(count)
}

/// Takes the source by reference, and leaves it where the conversion goes on.
fn convert_restartably(c: &mut Call<'_>, convert: Conversion) -> LibraryResult {
    let (to, source, limit) = (c.pointer(0)?, c.pointer(1)?, c.size(2)?);
    let from = c.load_pointer(source)?;
    let (count, rest) = convert(c, to, from, if to.is_null() { u64::MAX } else { limit })?;
    if !to.is_null() {
        c.store_pointer(source, rest)?;
    }
    c.give(count)
}

fn decode_string(c: &mut Call<'_>, to: Pointer, mut from: Pointer, limit: u64) -> Result<(u64, Pointer), Failure> {
    let (mut count, mut bytes) = (0, Vec::new());
    while count < limit {
        bytes.push(c.guest.inspect(from, 1)?[0]);
        from = from.offset(1);
        let Some(wide) = Encoding::current(c).decode(&bytes)? else { continue };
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
        Encoding::current(c).encode(wide, &mut bytes)?;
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

fn decode_with_state(c: &mut Call<'_>, own_state: &'static str) -> LibraryResult {
    let (result, state) = (c.pointer(0)?, conversion_state(c, 3, own_state)?);
    decode_one(c, result, 1, Some(state))
}

/// Returns `for_null` if there is nowhere to write to.
fn encode_one(c: &mut Call<'_>, for_null: i32) -> LibraryResult {
    let (to, wide, mut bytes) = (c.pointer(0)?, c.int(1)?, Vec::new());
    if to.is_null() {
        return c.give(for_null);
    }
    Encoding::current(c).encode(wide as u32, &mut bytes)?;
    c.guest.write(to, &bytes)?;
    c.give(bytes.len())
}
