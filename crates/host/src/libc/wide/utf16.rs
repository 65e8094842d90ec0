//! The functions of `<uchar.h>` for `char16_t`. Those for `char32_t` are the ones for `wchar_t`.

use llvet_semantics::Scalar;

use super::multibyte::{INCOMPLETE, decode_one, destination, give_encoded};
use super::shift_state::ShiftState;
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_linux("mbrtoc16", sig!(fn(Ptr, Ptr, Size, Ptr) -> Size), decode),
    on_linux("c16rtomb", sig!(fn(Ptr, Short, Ptr) -> Size), encode),
];

fn decode(c: &mut Call<'_>) -> LibraryResult {
    const SECOND_HALF: i64 = -3;
    let state = ShiftState::argument(c, 3, "the state of `mbrtoc16`")?;
    let (unit, length) = match state.take_surrogate(c)? {
        Some(unit) => (unit, SECOND_HALF),
        None => {
            let Some((wide, length)) = decode_one(c, 1, state)? else { return c.give(INCOMPLETE) };
            let character = char::from_u32(wide).ok_or_else(|| c.unsupported(format_args!("beyond U+10FFFF")))?;
            let mut units = [0; 2];
            if let [_, second] = *character.encode_utf16(&mut units) {
                state.set_surrogate(c, second)?;
            }
            (units[0], length)
        }
    };
    if let Some(result) = destination(c)? {
        c.guest.store(result, &Scalar::int(16, unit.into()))?;
    }
    c.give(length)
}

fn encode(c: &mut Call<'_>) -> LibraryResult {
    let (to, unit) = (c.pointer(0)?, c.int(1)? as u16);
    let state = ShiftState::argument(c, 2, "the state of `c16rtomb`")?;
    match state.take_surrogate(c)? {
        _ if to.is_null() => c.give(1),
        Some(first) => {
            let character = char::decode_utf16([first, unit]).next().and_then(Result::ok).ok_or(Errno::ILSEQ)?;
            give_encoded(c, to, character.into())
        }
        None if matches!(unit, 0xd800..=0xdbff) => {
            state.set_surrogate(c, unit)?;
            c.give(0)
        }
        None => give_encoded(c, to, unit.into()),
    }
}
