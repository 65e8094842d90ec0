//! Unformatted input and output: `fputc`, `fgets`, `fread` and their kin.

use llvet_machine::Pointer;

use super::file::standard_stream;
use super::orientation::{Orientation, orient};
use super::{
    Buffering, Direction, StreamId, next_byte, read_stream, read_stream_byte, stream_argument, stream_state,
    unread_stream_byte, write_narrow, write_stream,
};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, portable, sig};
use crate::libc::encoding::{Encoding, wide_text, write_wide_units};
use crate::libc::fortify::unless_overflowing;
use crate::libc::heap::realloc;

const EOF: i32 = -1;

pub(crate) const FUNCTIONS: Table = &[
    portable("fputc putc _IO_putc fputc_unlocked putc_unlocked", sig!(fn(Int, Ptr) -> Int), |c| {
        let (byte, stream) = (c.int(0)?, stream_argument(c, 1)?);
        put(c, stream, byte)
    }),
    portable("putchar putchar_unlocked", sig!(fn(Int) -> Int), |c| {
        let (byte, stream) = (c.int(0)?, standard_stream(c, StreamId::STDOUT)?);
        put(c, stream, byte)
    }),
    on_linux("__overflow", sig!(fn(Ptr, Int) -> Int), |c| {
        let (stream, byte) = (stream_argument(c, 0)?, c.int(1)?);
        put(c, stream, byte)
    }),
    portable("fputs fputs_unlocked", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (text, stream) = (c.string(0)?, stream_argument(c, 1)?);
        write_narrow(c, stream, &text)?;
        c.give(1)
    }),
    portable("puts", sig!(fn(Ptr) -> Int), |c| {
        let (mut text, stream) = (c.string(0)?, standard_stream(c, StreamId::STDOUT)?);
        text.push(b'\n');
        write_narrow(c, stream, &text)?;
        c.give(text.len().min(i32::MAX as usize))
    }),
    portable("fwrite fwrite_unlocked", sig!(fn(Ptr, Size, Size, Ptr) -> Size), fwrite),
    portable("fgetc getc _IO_getc fgetc_unlocked getc_unlocked __uflow", sig!(fn(Ptr) -> Int), |c| {
        let stream = stream_argument(c, 0)?;
        get(c, stream)
    }),
    portable("getchar getchar_unlocked", sig!(fn() -> Int), |c| {
        let stream = standard_stream(c, StreamId::STDIN)?;
        get(c, stream)
    }),
    portable("ungetc", sig!(fn(Int, Ptr) -> Int), |c| {
        let (byte, stream) = (c.int(0)?, stream_argument(c, 1)?);
        if byte == EOF {
            return c.give(EOF);
        }
        unread_stream_byte(c, stream, byte as u8)?;
        c.give(byte & 0xff)
    }),
    portable("fgets fgets_unlocked", sig!(fn(Ptr, Int, Ptr) -> Ptr), |c| fgets(c, 1, u64::MAX)),
    on_linux("__fgets_chk __fgets_unlocked_chk", sig!(fn(Ptr, Size, Int, Ptr) -> Ptr), |c| {
        let room = c.size(1)?;
        fgets(c, 2, room)
    })
    .calling_back(),
    portable("gets", sig!(fn(Ptr) -> Ptr), |c| {
        let (buffer, line) = (c.pointer(0)?, read_stream(c, StreamId::STDIN, u64::MAX, Some(b'\n'))?);
        if line.is_empty() {
            return c.give(Pointer::NULL);
        }
        c.write_text(buffer, line.strip_suffix(b"\n").unwrap_or(&line))?;
        c.give(buffer)
    }),
    portable("fread fread_unlocked", sig!(fn(Ptr, Size, Size, Ptr) -> Size), |c| fread(c, 1)),
    on_linux("__fread_chk __fread_unlocked_chk", sig!(fn(Ptr, Size, Size, Size, Ptr) -> Size), |c| {
        let (overflows, result) = (c.size(2)?.saturating_mul(c.size(3)?) > c.size(1)?, fread(c, 2));
        unless_overflowing(c, overflows, result)
    })
    .calling_back(),
    portable("getline", sig!(fn(Ptr, Ptr, Ptr) -> Size), |c| {
        let stream = stream_argument(c, 2)?;
        getdelim(c, stream, b'\n')
    }),
    portable("getdelim __getdelim", sig!(fn(Ptr, Ptr, Int, Ptr) -> Size), |c| {
        let (delimiter, stream) = (c.int(2)?, stream_argument(c, 3)?);
        getdelim(c, stream, delimiter as u8)
    }),
    on_linux("fputwc putwc", sig!(fn(Int, Ptr) -> Int), |c| {
        let stream = stream_argument(c, 1)?;
        put_wide(c, stream)
    }),
    on_linux("putwchar", sig!(fn(Int) -> Int), |c| put_wide(c, StreamId::STDOUT)),
    on_linux("fputws", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (text, stream) = (c.pointer(0)?, stream_argument(c, 1)?);
        let text = wide_text(c, text, u64::MAX)?;
        write_wide(c, stream, &text)?;
        c.give(1)
    }),
    on_linux("fgetwc getwc", sig!(fn(Ptr) -> Int), |c| {
        let stream = stream_argument(c, 0)?;
        get_wide(c, stream)
    }),
    on_linux("getwchar", sig!(fn() -> Int), |c| get_wide(c, StreamId::STDIN)),
    on_linux("ungetwc", sig!(fn(Int, Ptr) -> Int), |c| {
        let (wide, stream, mut bytes) = (c.int(0)?, stream_argument(c, 1)?, Vec::new());
        orient(c, stream, Orientation::Wide)?;
        Encoding::current(c).encode(wide as u32, &mut bytes)?;
        bytes.into_iter().rev().try_for_each(|byte| unread_stream_byte(c, stream, byte))?;
        c.give(wide)
    }),
    on_linux("fgetws", sig!(fn(Ptr, Int, Ptr) -> Ptr), |c| fgetws(c, 1, u64::MAX)),
    on_linux("__fgetws_chk", sig!(fn(Ptr, Size, Int, Ptr) -> Ptr), |c| {
        let room = c.size(1)?;
        fgetws(c, 2, room)
    })
    .calling_back(),
    on_linux("putw", sig!(fn(Int, Ptr) -> Int), |c| {
        let (word, stream) = (c.int(0)?, stream_argument(c, 1)?);
        write_narrow(c, stream, &if c.guest.is_big_endian() { word.to_be_bytes() } else { word.to_le_bytes() })?;
        c.give(0)
    }),
    on_linux("getw", sig!(fn(Ptr) -> Int), |c| {
        let (stream, decode) =
            (stream_argument(c, 0)?, if c.guest.is_big_endian() { i32::from_be_bytes } else { i32::from_le_bytes });
        let word = read_stream(c, stream, 4, None)?.try_into().map_or(EOF, decode);
        c.give(word)
    }),
];

/// Writes wide characters in the locale's encoding, with `?` for those that it lacks.
pub(super) fn write_wide(c: &mut Call<'_>, stream: StreamId, text: &[u32]) -> Result<(), Failure> {
    orient(c, stream, Orientation::Wide)?;
    let mut bytes = Vec::new();
    for &wide in text {
        Encoding::current(c).encode(wide, &mut bytes).unwrap_or_else(|_| bytes.push(b'?'));
    }
    write_stream(c, stream, &bytes)
}

#[inline]
fn put(c: &mut Call<'_>, stream: StreamId, byte: i32) -> LibraryResult {
    write_narrow(c, stream, &[byte as u8])?;
    c.give(byte & 0xff)
}

#[inline]
fn get(c: &mut Call<'_>, stream: StreamId) -> LibraryResult {
    let byte = read_stream_byte(c, stream)?;
    c.give(byte.map_or(EOF, i32::from))
}

fn put_wide(c: &mut Call<'_>, stream: StreamId) -> LibraryResult {
    let wide = c.int(0)?;
    write_wide(c, stream, &[wide as u32])?;
    c.give(wide)
}

fn get_wide(c: &mut Call<'_>, stream: StreamId) -> LibraryResult {
    let wide = read_wide(c, stream)?;
    c.give(wide.map_or(EOF, |wide| wide as i32))
}

fn read_wide(c: &mut Call<'_>, stream: StreamId) -> Result<Option<u32>, Failure> {
    orient(c, stream, Orientation::Wide)?;
    let mut bytes = Vec::new();
    while let Some(byte) = next_byte(c, stream)? {
        bytes.push(byte);
        if let Some(wide) = Encoding::current(c).decode(&bytes)? {
            return Ok(Some(wide));
        }
    }
    Ok(None)
}

/// The size is argument `first`, and the stream follows it. `room` is the size that a fortified call knows.
fn fgets(c: &mut Call<'_>, first: usize, room: u64) -> LibraryResult {
    let (buffer, size, stream) = (c.pointer(0)?, c.int(first)?, stream_argument(c, first + 1)?);
    let line = read_stream(c, stream, size.max(1) as u64 - 1, Some(b'\n'))?;
    if line.is_empty() && size != 1 {
        return c.give(Pointer::NULL);
    }
    c.write_text(buffer, &line)?;
    let result = c.give(buffer);
    unless_overflowing(c, line.len() as u64 >= room, result)
}

fn fwrite(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, size, count, stream) = (c.pointer(0)?, c.size(1)?, c.size(2)?, stream_argument(c, 3)?);
    let bytes = c.outgoing_bytes(buffer, size.saturating_mul(count))?;
    if bytes.is_empty() {
        return c.give(0);
    }
    let state = stream_state(c, stream);
    let (held, direction) = (state.output.len(), state.direction);
    match write_narrow(c, stream, &bytes) {
        Err(Failure::Errno(errno)) => c.set_errno(errno)?,
        written => return written.and_then(|()| c.give(count)),
    }
    // What went into the buffer before it failed to empty counts as written.
    let state = stream_state(c, stream);
    let taken = match state.buffering {
        _ if !state.access.can_write() => 0,
        Buffering::Line => return Err(c.unsupported(format_args!("that fails on a line-buffered stream")).into()),
        Buffering::Full if direction == Direction::Writing => state.capacity.saturating_sub(held),
        _ => state.delivered,
    };
    c.give(taken as u64 / size)
}

/// The size is argument `first`, and the count and the stream follow it.
fn fread(c: &mut Call<'_>, first: usize) -> LibraryResult {
    let (buffer, size, count, stream) =
        (c.pointer(0)?, c.size(first)?, c.size(first + 1)?, stream_argument(c, first + 2)?);
    let bytes = read_stream(c, stream, size.saturating_mul(count), None)?;
    c.write_bytes(buffer, &bytes)?;
    c.give((bytes.len() as u64).checked_div(size).unwrap_or(0))
}

fn getdelim(c: &mut Call<'_>, stream: StreamId, delimiter: u8) -> LibraryResult {
    /// The size of the block that glibc starts with.
    const FIRST_SIZE: u64 = 120;
    let (buffer_variable, size_variable) = (c.pointer(0)?, c.pointer(1)?);
    if buffer_variable.is_null() || size_variable.is_null() {
        return Err(Errno::INVAL.into());
    }
    let mut buffer = c.load_pointer(buffer_variable)?;
    let size = if buffer.is_null() { 0 } else { c.load_long(size_variable)? as u64 };
    let line = read_stream(c, stream, u64::MAX, Some(delimiter))?;
    if size <= line.len() as u64 {
        let size = (line.len() as u64 + 1).max(if size == 0 { FIRST_SIZE } else { size * 2 });
        buffer = realloc(c, buffer, size)?;
        c.store_pointer(buffer_variable, buffer)?;
        c.store_long(size_variable, size as i64)?;
    }
    if line.is_empty() {
        return c.give(EOF);
    }
    c.write_text(buffer, &line)?;
    c.give(line.len())
}

/// The size is argument `first`, and the stream follows it. `room` is the size that a fortified call knows.
fn fgetws(c: &mut Call<'_>, first: usize, room: u64) -> LibraryResult {
    let (buffer, size, stream, mut line) = (c.pointer(0)?, c.int(first)?, stream_argument(c, first + 1)?, Vec::new());
    while line.len() + 1 < size.max(0) as usize
        && line.last() != Some(&b'\n'.into())
        && let Some(wide) = read_wide(c, stream)?
    {
        line.push(wide);
    }
    if line.is_empty() && size != 1 {
        return c.give(Pointer::NULL);
    }
    line.push(0);
    write_wide_units(c, buffer, &line)?;
    let result = c.give(buffer);
    unless_overflowing(c, line.len() as u64 > room, result)
}
