//! The streams of `char` and `wchar_t`.
//!
//! As in the library, a stream formats and parses, and reaches characters only through its buffer: directly in the
//! buffer's get and put areas, and otherwise by virtual calls. So the program's own buffers work as the library's do.

pub(super) mod buffer;
mod file;
pub(super) mod file_buffer;
pub(super) mod format;
pub(super) mod input;
pub(super) mod ios;
pub(super) mod layout;
pub(super) mod object;
pub(super) mod output;
pub(super) mod parse;
mod scan;
pub(super) mod standard;
pub(super) mod string_buffer;
pub(super) mod time;

use llvet_machine::Pointer;
use llvet_semantics::{Stop, Value};

use self::buffer::{Buffer, EOF, Virtual};
use self::ios::{BAD, FAIL, Flags, Ios};
use self::scan::Ending;
use super::abi::{Rest, WORD, address, int, long};
use super::exception;
use crate::call::{Call, LibraryResult, Type};

const FLUSH: &str = "_ZN{ostream}5flushEv";

/// The bits of `openmode`.
const APPEND: i32 = 1;
const AT_END: i32 = 2;
const IN: i32 = 8;
const OUT: i32 = 16;
const TRUNCATE: i32 = 32;

/// What an operation makes of an exception from a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnThrow {
    Bad,
    /// The stream goes bad, and then fails for having extracted nothing.
    BadAndFail,
    /// The stream goes bad, and keeps the flags with which it writes a pointer.
    BadInPointer,
    Fail,
}

/// An `istream` or `ostream`.
#[derive(Clone, Copy)]
struct Stream {
    this: Pointer,
    ios: Ios,
}

impl Stream {
    fn at(c: &mut Call<'_>, this: Pointer) -> Result<Self, Stop> {
        let table = c.load_pointer(this)?;
        let offset = c.load_size(table.offset((3 * WORD).wrapping_neg()))?;
        Ok(Self { this, ios: Ios(this.offset(offset)) })
    }

    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let this = c.pointer(index)?;
        Self::at(c, this)
    }

    fn buffer(self, c: &mut Call<'_>) -> Result<Buffer, Stop> {
        Ok(Buffer { this: c.load_pointer(self.ios.0.offset(ios::BUFFER))?, user: Some((self, OnThrow::Bad)) })
    }

    /// Adds to the state, and returns the stream.
    fn finish(self, c: &mut Call<'_>, state: i32) -> LibraryResult {
        self.ios.add_state(c, state)?;
        c.give(self.this)
    }

    /// Flushes the stream that this one is tied to, if this one is good.
    fn flush_tie(self, c: &mut Call<'_>, rest: impl Rest<()>) -> LibraryResult {
        let tie = c.load_pointer(self.ios.0.offset(ios::TIE))?;
        if tie.is_null() || self.ios.state(c)? != 0 {
            return rest(c, ());
        }
        c.call_member(FLUSH, vec![address(tie)], |c, _| rest(c, ()))
    }

    /// An `ostream` does not catch what its buffer throws in a seek.
    fn buffer_to_seek(self, c: &mut Call<'_>, side: i32) -> Result<Buffer, Stop> {
        self.buffer(c).map(|buffer| if side == OUT { Buffer::at(buffer.this) } else { buffer })
    }

    /// Calls the buffer's `seekoff` or `seekpos` with the arguments after the first, and fails if that does.
    fn seek(
        self,
        c: &mut Call<'_>,
        function: Virtual,
        args: Vec<Value>,
        side: i32,
        rest: impl Rest<i32>,
    ) -> LibraryResult {
        let args = args.into_iter().skip(1).chain([int(side)]).collect();
        self.buffer_to_seek(c, side)?
            .call(c, function, args, |c, position| rest(c, if position == -1 { FAIL } else { 0 }))
    }

    /// Goes on with the position of one side of the buffer.
    fn tell(self, c: &mut Call<'_>, side: i32, rest: impl Rest<i64>) -> LibraryResult {
        if self.ios.has_failed(c)? {
            return rest(c, -1);
        }
        let args = vec![long(0), int(buffer::FROM_CURRENT), int(side)];
        self.buffer_to_seek(c, side)?.call(c, Virtual::SeekOffset, args, rest)
    }

    /// Sets a bit of the state for what the buffer threw, and passes the exception on if the stream asks for that.
    fn catch(self, c: &mut Call<'_>, thrown: Pointer, bit: i32, rest: impl Rest<()>) -> LibraryResult {
        if self.ios.add_state_quietly(c, bit)? {
            return exception::pass_on(c, thrown);
        }
        exception::swallow(c, thrown, |c| rest(c, ()))
    }

    /// Ends an operation whose buffer threw.
    fn absorb(self, c: &mut Call<'_>, thrown: Pointer, on_throw: OnThrow) -> LibraryResult {
        if on_throw == OnThrow::BadInPointer {
            self.ios.change_flags(c, Flags::BASE | Flags::UPPERCASE, Flags::HEXADECIMAL | Flags::SHOW_BASE)?;
        }
        self.catch(c, thrown, if on_throw == OnThrow::Fail { FAIL } else { BAD }, move |c, ()| {
            self.ios.add_state(c, if on_throw == OnThrow::BadAndFail { FAIL } else { 0 })?;
            match c.signature().result {
                Type::Int => c.give(EOF),
                Type::Long => c.give(0),
                Type::Pair => buffer::give_position(-1),
                _ => c.give(self.this),
            }
        })
    }

    /// Goes on after a scan, once any exception that ended it has been dealt with.
    fn after_scan(self, c: &mut Call<'_>, ending: Ending, rest: impl Rest<()>) -> LibraryResult {
        if let Ending::Threw(thrown) = ending { self.catch(c, thrown, BAD, rest) } else { rest(c, ()) }
    }

    /// The same, and then does what [`finish`](Self::finish) does.
    fn finish_scan(self, c: &mut Call<'_>, ending: Ending, state: i32) -> LibraryResult {
        self.after_scan(c, ending, move |c, ()| self.finish(c, state))
    }
}

/// Ends the constructor of a sentry, whose first field says whether its stream is ready.
fn set_sentry(c: &mut Call<'_>, sentry: Pointer, is_ready: bool) -> LibraryResult {
    c.guest.write(sentry, &[is_ready.into()])?;
    c.give(())
}
