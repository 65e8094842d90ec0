//! Unformatted input and output of wide characters. A stream's buffer holds them encoded.

use llvet_machine::Pointer;

use super::backing::Backing;
use super::file::standard_stream;
use super::input::{begin_input, byte_at};
use super::orientation::{Orientation, orient};
use super::output::write_then;
use super::{
    EOF, Stream, StreamId, note_failure, stream_argument, stream_state, tolerate, transferring, unread_stream_byte,
};
use crate::call::{Call, Failure, LibraryResult, Table, on_linux, sig};
use crate::libc::encoding::{Encoding, wide_text, write_wide_units};
use crate::libc::fortify::unless_overflowing;

pub(super) const FUNCTIONS: Table = &transferring([
    on_linux("fwide", sig!(fn(Ptr, Int) -> Int), |c| {
        let (stream, wanted) = (stream_argument(c, 0)?, c.int(1)?);
        if wanted != 0 && stream_state(c, stream).orientation.is_none() {
            orient(c, stream, if wanted < 0 { Orientation::Narrow } else { Orientation::Wide })?;
        }
        let orientation = stream_state(c, stream).orientation.map_or(0, |orientation| orientation as i32);
        c.give(orientation)
    }),
    on_linux("fputwc putwc fputwc_unlocked putwc_unlocked", sig!(fn(Int, Ptr) -> Int), |c| {
        let (wide, stream) = (c.int(0)?, stream_argument(c, 1)?);
        write_wide(c, stream, &[wide as u32], wide)
    }),
    on_linux("putwchar putwchar_unlocked", sig!(fn(Int) -> Int), |c| {
        let (wide, stream) = (c.int(0)?, standard_stream(c, StreamId::STDOUT)?);
        write_wide(c, stream, &[wide as u32], wide)
    }),
    on_linux("fputws fputws_unlocked", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (text, stream) = (c.pointer(0)?, stream_argument(c, 1)?);
        let text = wide_text(c, text, u64::MAX)?;
        write_wide(c, stream, &text, 1)
    }),
    on_linux("fgetwc getwc fgetwc_unlocked getwc_unlocked", sig!(fn(Ptr) -> Int), |c| {
        let stream = stream_argument(c, 0)?;
        get(c, stream)
    }),
    on_linux("getwchar getwchar_unlocked", sig!(fn() -> Int), |c| {
        let stream = standard_stream(c, StreamId::STDIN)?;
        get(c, stream)
    }),
    on_linux("ungetwc", sig!(fn(Int, Ptr) -> Int), |c| {
        let (wide, stream, mut bytes) = (c.int(0)?, stream_argument(c, 1)?, Vec::new());
        orient(c, stream, Orientation::Wide)?;
        if wide == EOF {
            return c.give(EOF);
        } else if stream_state(c, stream).encoding.encode(wide as u32, &mut bytes).is_err() {
            return Err(c.unsupported(format_args!("of a character that the stream's encoding lacks")).into());
        }
        begin_input(c, stream, Orientation::Wide)?;
        bytes.into_iter().rev().try_for_each(|byte| unread_stream_byte(c, stream, byte))?;
        c.give(wide)
    }),
    on_linux("fgetws fgetws_unlocked", sig!(fn(Ptr, Int, Ptr) -> Ptr), |c| fgetws(c, 1, u64::MAX)),
    on_linux("__fgetws_chk __fgetws_unlocked_chk", sig!(fn(Ptr, Size, Int, Ptr) -> Ptr), |c| {
        let room = c.size(1)?;
        fgetws(c, 2, room)
    }),
]);

impl Stream {
    /// How many characters wait to be written.
    pub(super) fn held_characters(&self) -> usize {
        let is_encoded = self.orientation == Some(Orientation::Wide) && self.encoding == Encoding::Utf8;
        if is_encoded { self.output.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() } else { self.output.len() }
    }
}

/// Writes wide characters, and returns `result`, or -1 after a failure.
pub(super) fn write_wide(c: &mut Call<'_>, stream: StreamId, text: &[u32], result: i32) -> LibraryResult {
    orient(c, stream, Orientation::Wide)?;
    let (&mut Stream { backing, encoding, .. }, mut bytes) = (stream_state(c, stream), Vec::new());
    for &wide in text {
        if let Backing::Memory(_) = backing {
            bytes.extend(wide.to_le_bytes());
        } else if encoding.encode(wide, &mut bytes).is_err() {
            bytes.push(stand_in(c, wide)?);
        }
    }
    write_then(c, stream, &bytes, move |c, written| c.give(written.map_or(EOF, |()| result)))
}

/// What is written for a character that the encoding lacks. glibc spells some out, such as `(C)` and `ss`.
fn stand_in(c: &mut Call<'_>, wide: u32) -> Result<u8, Failure> {
    match wide {
        0xe0..=0xe5 | 0xe7..=0xff | 0x370..=0x3ff | 0x3040..=0x30ff | 0x4e00..=0x9fff | 0xac00..=0xd7a3 => Ok(b'?'),
        _ => Err(c.unsupported(format_args!("of U+{wide:04X}, which the stream's encoding lacks")).into()),
    }
}

/// What follows some unread bytes of a wide stream.
pub(super) enum Next {
    /// A character, and the number of its bytes.
    Character(u32, usize),
    /// The end of the file, or a failure to read.
    End,
    /// Bytes that are no character. The stream's error flag and `errno` are set.
    Invalid,
}

/// Decodes the character that starts at `index` of the unread bytes.
pub(super) fn character_at(c: &mut Call<'_>, stream: StreamId, index: usize) -> Result<Next, Failure> {
    let mut bytes = Vec::new();
    while let Some(byte) = byte_at(c, stream, index + bytes.len())? {
        bytes.push(byte);
        let decoded = stream_state(c, stream).encoding.decode(&bytes).map_err(Failure::from);
        let decoded = note_failure(c, stream, decoded);
        match tolerate(c, decoded)? {
            Some(Some(wide)) => return Ok(Next::Character(wide, bytes.len())),
            Some(None) => {}
            None => return Ok(Next::Invalid),
        }
    }
    Ok(Next::End)
}

fn get(c: &mut Call<'_>, stream: StreamId) -> LibraryResult {
    begin_input(c, stream, Orientation::Wide)?;
    let Next::Character(wide, length) = character_at(c, stream, 0)? else { return c.give(EOF) };
    stream_state(c, stream).consumed += length;
    c.give(wide)
}

/// The size is argument `first`, and the stream follows it. `room` is the size that a fortified call knows.
fn fgetws(c: &mut Call<'_>, first: usize, room: u64) -> LibraryResult {
    let (buffer, size, stream) = (c.pointer(0)?, c.int(first)?, stream_argument(c, first + 1)?);
    begin_input(c, stream, Orientation::Wide)?;
    let (mut line, mut taken, mut is_lost) = (Vec::new(), 0, false);
    while line.len() + 1 < size.max(0) as usize && line.last() != Some(&b'\n'.into()) {
        let next = character_at(c, stream, taken)?;
        is_lost = matches!(next, Next::Invalid);
        let Next::Character(wide, length) = next else { break };
        line.push(wide);
        taken += length;
    }
    stream_state(c, stream).consumed += taken;
    if is_lost || line.is_empty() && size != 1 {
        return c.give(Pointer::NULL);
    }
    line.push(0);
    write_wide_units(c, buffer, &line)?;
    let result = c.give(buffer);
    unless_overflowing(c, line.len() as u64 > room, result)
}
