//! The facet `time_put`, as far as `std::put_time` uses it.

use llvet_machine::Pointer;

use super::buffer::{Buffer, Virtual};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{address, give_two, long};
use crate::cxx::names::Members;
use crate::cxx::string::Source;

/// No conversion without a width makes more characters than this for each of its own.
const GROWTH: u64 = 32;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[(
    "{time_put}",
    &[on_linux64("3putES3_RSt8ios_basecPK2tmPKcSB_", sig!(fn(Ptr, Ptr, Char, Ptr, Char, Ptr, Ptr, Ptr) -> Pair), put)],
)];

/// An `ostreambuf_iterator` travels as its buffer and whether it has failed.
fn put(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, has_failed, date) = (Buffer::argument(c, 1)?, c.character(2)? != 0, c.pointer(5)?);
    let pattern = Source::range(c, 6)?.inspect(c)?;
    if has_failed || pattern.is_empty() {
        return give_two(address(buffer.this), long(has_failed.into()));
    } else if has_flag(&pattern) {
        return Err(c.unsupported(format_args!("with a flag or width in its format")).into());
    }
    let room = GROWTH * pattern.len() as u64;
    let text = c.private_block(room + pattern.len() as u64 + 1)?;
    c.write_text(text.offset(room), &pattern)?;
    let args = vec![address(text), long(room as i64), address(text.offset(room)), address(date)];
    c.call_library("strftime", args, move |c, length| {
        let length = c.returned_integer(&length)?;
        send(c, buffer, text, length)
    })
}

/// Whether a conversion has more than its letters, which the facet does not read as `strftime` does.
fn has_flag(pattern: &[u8]) -> bool {
    let pattern = String::from_utf8_lossy(pattern).replace("%%", "");
    pattern.split('%').skip(1).any(|conversion| !conversion.starts_with(|next: char| next.is_ascii_alphabetic()))
}

fn send(c: &mut Call<'_>, buffer: Buffer, text: Pointer, length: i64) -> LibraryResult {
    buffer.call(c, Virtual::Write, vec![address(text), long(length)], move |c, written| {
        c.free_private_block(text)?;
        give_two(address(buffer.this), long((written != length).into()))
    })
}
