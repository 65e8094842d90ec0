//! Conversion between wide characters and the locale's multibyte encoding.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::shift_state::ShiftState;
use crate::call::{Call, Failure, LibraryResult, Table, on_linux, sig};
use crate::libc::encoding::{Encoding, UNIT};

/// What a function returns for the start of a character.
pub(super) const INCOMPLETE: i64 = -2;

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
        let state = ShiftState::argument(c, 2, "the state of `mbrlen`")?;
        let length = decode_one(c, 0, state)?.map_or(INCOMPLETE, |(_, length)| length);
        c.give(length)
    }),
    on_linux("mbtowc", sig!(fn(Ptr, Ptr, Size) -> Int), |c| {
        let (result, state) = (c.pointer(0)?, ShiftState::own(c, "the state of `mbtowc`")?);
        decode_plainly(c, result, 1, state)
    }),
    on_linux("mblen", sig!(fn(Ptr, Size) -> Int), |c| {
        let state = ShiftState::own(c, "the state of `mblen`")?;
        state.clear(c)?;
        decode_plainly(c, Pointer::NULL, 0, state)
    }),
    on_linux("wcrtomb c32rtomb", sig!(fn(Ptr, Int, Ptr) -> Size), |c| encode_one(c, 1)),
    on_linux("wctomb", sig!(fn(Ptr, Int) -> Int), |c| encode_one(c, 0)),
    on_linux("mbstowcs", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
        let mut conversion = Conversion::plain(c)?;
        let count = conversion.decode(c)?;
        c.give(count)
    }),
    on_linux("wcstombs", sig!(fn(Ptr, Ptr, Size) -> Size), |c| {
        let mut conversion = Conversion::plain(c)?;
        let count = conversion.encode(c)?;
        c.give(count)
    }),
    on_linux("mbsrtowcs", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), |c| decode_restartably(c, "the state of `mbsrtowcs`")),
    on_linux("mbsnrtowcs", sig!(fn(Ptr, Ptr, Size, Size, Ptr) -> Size), |c| {
        decode_restartably(c, "the state of `mbsnrtowcs`")
    }),
    on_linux("wcsrtombs", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), encode_restartably),
    on_linux("wcsnrtombs", sig!(fn(Ptr, Ptr, Size, Size, Ptr) -> Size), encode_restartably),
];

/// Decodes the text that is argument `first`, whose length follows it. Null stands for the empty string.
///
/// Gives the character and what `mbrtowc` returns for it, or `None` if the text only starts one.
pub(super) fn decode_one(c: &mut Call<'_>, first: usize, state: ShiftState) -> Result<Option<(u32, i64)>, Failure> {
    let (text, limit, mut bytes) = (c.pointer(first)?, c.size(first + 1)?, state.unfinished(c)?);
    for index in 0..if text.is_null() { 1 } else { limit } {
        bytes.push(if text.is_null() { 0 } else { c.guest.inspect(text.offset(index), 1)?[0] });
        if let Some(wide) = Encoding::current(c).decode(&bytes)? {
            state.clear(c)?;
            return Ok(Some((wide, if wide == 0 { 0 } else { index as i64 + 1 })));
        }
    }
    state.set_unfinished(c, &bytes)?;
    Ok(None)
}

/// Where a function like `mbrtowc` stores the character, unless it must store none.
pub(super) fn destination(c: &mut Call<'_>) -> Result<Option<Pointer>, Stop> {
    let (result, text) = (c.pointer(0)?, c.pointer(1)?);
    Ok((!result.is_null() && !text.is_null()).then_some(result))
}

fn decode_with_state(c: &mut Call<'_>, own_state: &'static str) -> LibraryResult {
    let state = ShiftState::argument(c, 3, own_state)?;
    let Some((wide, length)) = decode_one(c, 1, state)? else { return c.give(INCOMPLETE) };
    if let Some(result) = destination(c)? {
        c.store_int(result, wide as i32)?;
    }
    c.give(length)
}

/// `mbtowc` and `mblen`, to which the start of a character is an error.
fn decode_plainly(c: &mut Call<'_>, result: Pointer, first: usize, state: ShiftState) -> LibraryResult {
    if c.pointer(first)?.is_null() {
        state.clear(c)?;
        return c.give(0);
    }
    let Some((wide, length)) = decode_one(c, first, state)? else { return c.give(-1) };
    if !result.is_null() {
        c.store_int(result, wide as i32)?;
    }
    c.give(length)
}

/// Returns `for_null` if there is nowhere to write to.
fn encode_one(c: &mut Call<'_>, for_null: i32) -> LibraryResult {
    let (to, wide) = (c.pointer(0)?, c.int(1)?);
    if to.is_null() { c.give(for_null) } else { give_encoded(c, to, wide as u32) }
}

/// Writes a character's bytes, and returns their number.
pub(super) fn give_encoded(c: &mut Call<'_>, to: Pointer, wide: u32) -> LibraryResult {
    let mut bytes = Vec::new();
    Encoding::current(c).encode(wide, &mut bytes)?;
    c.write_bytes(to, &bytes)?;
    c.give(bytes.len())
}

/// The conversion of a string. Sizes count bytes on the multibyte side, and characters on the wide one.
struct Conversion {
    /// Null if the result is only measured.
    to: Pointer,
    room: u64,
    /// Moves on with each character, and is null once the string's end has been converted.
    from: Pointer,
    available: u64,
    /// The bytes of a character that has been started.
    unfinished: Vec<u8>,
}

impl Conversion {
    fn new(to: Pointer, room: u64, from: Pointer, available: u64) -> Self {
        Self { to, room: if to.is_null() { u64::MAX } else { room }, from, available, unfinished: Vec::new() }
    }

    fn plain(c: &mut Call<'_>) -> Result<Self, Stop> {
        Ok(Self::new(c.pointer(0)?, c.size(2)?, c.pointer(1)?, u64::MAX))
    }

    /// For a function that takes its source by reference, then perhaps its size, then the room and a state.
    fn restartable(c: &mut Call<'_>) -> Result<Self, Stop> {
        let (source, room) = (c.pointer(1)?, c.parameter_count() - 2);
        let available = if room == 3 { c.size(2)? } else { u64::MAX };
        Ok(Self::new(c.pointer(0)?, c.size(room)?, c.load_pointer(source)?, available))
    }

    fn decode(&mut self, c: &mut Call<'_>) -> Result<u64, Failure> {
        let (mut count, mut next) = (0, self.from);
        while count < self.room && self.available > 0 {
            self.unfinished.push(c.guest.inspect(next, 1)?[0]);
            (next, self.available) = (next.offset(1), self.available - 1);
            let Some(wide) = Encoding::current(c).decode(&self.unfinished)? else { continue };
            self.unfinished.clear();
            if !self.to.is_null() {
                c.store_int(self.to.offset(count * UNIT), wide as i32)?;
            }
            if wide == 0 {
                next = Pointer::NULL;
                break;
            }
            (count, self.from) = (count + 1, next);
        }
        self.from = next;
        Ok(count)
    }

    fn encode(&mut self, c: &mut Call<'_>) -> Result<u64, Failure> {
        let mut count = 0;
        while count < self.room && self.available > 0 {
            let (wide, mut bytes) = (c.load_int(self.from)? as u32, Vec::new());
            Encoding::current(c).encode(wide, &mut bytes)?;
            if bytes.len() as u64 > self.room - count {
                break;
            } else if !self.to.is_null() {
                c.write_bytes(self.to.offset(count), &bytes)?;
            }
            if wide == 0 {
                self.from = Pointer::NULL;
                break;
            }
            (count, self.from, self.available) =
                (count + bytes.len() as u64, self.from.offset(UNIT), self.available - 1);
        }
        Ok(count)
    }

    /// Leaves the source where the conversion goes on or has failed, unless the result was only measured.
    fn finish(&self, c: &mut Call<'_>, count: Result<u64, Failure>) -> LibraryResult {
        if !self.to.is_null() && count != Err(Failure::Stop) {
            let source = c.pointer(1)?;
            c.store_pointer(source, self.from)?;
        }
        c.give(count?)
    }
}

fn decode_restartably(c: &mut Call<'_>, own_state: &'static str) -> LibraryResult {
    let state = ShiftState::argument(c, c.parameter_count() - 1, own_state)?;
    let mut conversion = Conversion { unfinished: state.unfinished(c)?, ..Conversion::restartable(c)? };
    let count = conversion.decode(c);
    if count.is_ok() && !conversion.to.is_null() {
        state.set_unfinished(c, &conversion.unfinished)?;
    }
    conversion.finish(c, count)
}

fn encode_restartably(c: &mut Call<'_>) -> LibraryResult {
    let mut conversion = Conversion::restartable(c)?;
    let count = conversion.encode(c);
    conversion.finish(c, count)
}
