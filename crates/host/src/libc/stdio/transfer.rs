//! Unformatted input and output of bytes: `fputc`, `fgets`, `fread` and their kin.

use llvet_machine::Pointer;

use super::file::standard_stream;
use super::input::{Filled, begin_input, byte_at, look_ahead, take};
use super::orientation::{Orientation, orient};
use super::output::{flush_output, write_and_give, write_then};
use super::suspend::Resume;
use super::{
    EOF, FAILED, StreamId, read_stream_byte, stream_argument, stream_state, tolerate, transferring, unread_stream_byte,
};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, portable, sig};
use crate::libc::fortify::unless_overflowing;
use crate::libc::heap::realloc;

pub(super) const FUNCTIONS: Table = &transferring([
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
        if byte == EOF {
            flush_output(c, stream, &Resume::Restart).and_then(|()| c.give(0))
        } else {
            put(c, stream, byte)
        }
    }),
    portable("fputs fputs_unlocked", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (text, stream) = (c.string(0)?, stream_argument(c, 1)?);
        if text.is_empty() {
            orient(c, stream, Orientation::Narrow)?;
            return c.give(1);
        }
        write_and_give(c, stream, &text, 1)
    }),
    portable("puts", sig!(fn(Ptr) -> Int), |c| {
        let (mut text, stream) = (c.string(0)?, standard_stream(c, StreamId::STDOUT)?);
        text.push(b'\n');
        write_and_give(c, stream, &text, text.len().min(i32::MAX as usize) as i32)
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
    on_linux("__underflow", sig!(fn(Ptr) -> Int), |c| {
        let stream = stream_argument(c, 0)?;
        begin_input(c, stream, Orientation::Narrow)?;
        let byte = byte_at(c, stream, 0)?;
        c.give(byte.map_or(EOF, i32::from))
    }),
    portable("ungetc", sig!(fn(Int, Ptr) -> Int), |c| {
        let (byte, stream) = (c.int(0)?, stream_argument(c, 1)?);
        if byte == EOF {
            return c.give(EOF);
        }
        begin_input(c, stream, Orientation::Narrow)?;
        unread_stream_byte(c, stream, byte as u8)?;
        c.give(byte & 0xff)
    }),
    portable("fgets fgets_unlocked", sig!(fn(Ptr, Int, Ptr) -> Ptr), |c| fgets(c, 1, u64::MAX)),
    on_linux("__fgets_chk __fgets_unlocked_chk", sig!(fn(Ptr, Size, Int, Ptr) -> Ptr), |c| {
        let room = c.size(1)?;
        fgets(c, 2, room)
    }),
    portable("gets", sig!(fn(Ptr) -> Ptr), |c| {
        let (buffer, stream) = (c.pointer(0)?, standard_stream(c, StreamId::STDIN)?);
        let Some(line) = read_line(c, stream, u64::MAX)? else { return c.give(Pointer::NULL) };
        c.write_text(buffer, line.strip_suffix(b"\n").unwrap_or(&line))?;
        c.give(buffer)
    }),
    portable("fread fread_unlocked", sig!(fn(Ptr, Size, Size, Ptr) -> Size), |c| fread(c, 1)),
    on_linux("__fread_chk __fread_unlocked_chk", sig!(fn(Ptr, Size, Size, Size, Ptr) -> Size), |c| {
        let (overflows, result) = (c.size(2)?.saturating_mul(c.size(3)?) > c.size(1)?, fread(c, 2));
        unless_overflowing(c, overflows, result)
    }),
    portable("getline", sig!(fn(Ptr, Ptr, Ptr) -> Size), |c| {
        let stream = stream_argument(c, 2)?;
        getdelim(c, stream, b'\n')
    }),
    portable("getdelim __getdelim", sig!(fn(Ptr, Ptr, Int, Ptr) -> Size), |c| {
        let (delimiter, stream) = (c.int(2)?, stream_argument(c, 3)?);
        getdelim(c, stream, delimiter as u8)
    }),
    on_linux("putw", sig!(fn(Int, Ptr) -> Int), |c| {
        let (word, stream) = (c.int(0)?, stream_argument(c, 1)?);
        write_and_give(c, stream, &if c.guest.is_big_endian() { word.to_be_bytes() } else { word.to_le_bytes() }, 0)
    }),
    on_linux("getw", sig!(fn(Ptr) -> Int), |c| {
        let (stream, decode) =
            (stream_argument(c, 0)?, if c.guest.is_big_endian() { i32::from_be_bytes } else { i32::from_le_bytes });
        let (count, _) = look_ahead(c, stream, 4, None)?;
        let word = take(c, stream, count).try_into().map_or(EOF, decode);
        c.give(word)
    }),
]);

#[inline]
fn put(c: &mut Call<'_>, stream: StreamId, byte: i32) -> LibraryResult {
    write_and_give(c, stream, &[byte as u8], byte & 0xff)
}

#[inline]
fn get(c: &mut Call<'_>, stream: StreamId) -> LibraryResult {
    let byte = read_stream_byte(c, stream)?;
    c.give(byte.map_or(EOF, i32::from))
}

/// Gives `None` at the end of the file. An error loses the start of the line, unless it only says to try again.
pub(super) fn read_line(c: &mut Call<'_>, stream: StreamId, limit: u64) -> Result<Option<Vec<u8>>, Failure> {
    let (count, filled) = look_ahead(c, stream, limit, Some(b'\n'))?;
    let is_lost = matches!(filled, Filled::Failed(errno) if errno != Errno::AGAIN);
    Ok(Some(take(c, stream, count)).filter(|_| count > 0 && !is_lost))
}

/// The size is argument `first`, and the stream follows it. `room` is the size that a fortified call knows.
fn fgets(c: &mut Call<'_>, first: usize, room: u64) -> LibraryResult {
    let (buffer, size, stream) = (c.pointer(0)?, c.int(first)?, stream_argument(c, first + 1)?);
    let line = match size {
        ..=0 => None,
        1 => Some(Vec::new()),
        _ => read_line(c, stream, size as u64 - 1)?,
    };
    let Some(line) = line else { return c.give(Pointer::NULL) };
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
    let oriented = orient(c, stream, Orientation::Narrow);
    if tolerate(c, oriented)?.is_none() {
        return c.give(0);
    }
    write_then(c, stream, &bytes, move |c, written| {
        c.give(written.map_or_else(|taken| taken as u64 / size, |()| count))
    })
}

/// The size is argument `first`, and the count and the stream follow it.
fn fread(c: &mut Call<'_>, first: usize) -> LibraryResult {
    let (buffer, size, count, stream) =
        (c.pointer(0)?, c.size(first)?, c.size(first + 1)?, stream_argument(c, first + 2)?);
    if size == 0 || count == 0 {
        return c.give(0);
    }
    let found = look_ahead(c, stream, size.saturating_mul(count), None);
    let Some((length, _)) = tolerate(c, found)? else { return c.give(0) };
    let bytes = take(c, stream, length);
    c.write_bytes(buffer, &bytes)?;
    c.give(length as u64 / size)
}

fn getdelim(c: &mut Call<'_>, stream: StreamId, delimiter: u8) -> LibraryResult {
    /// The size of the block that glibc starts with.
    const FIRST_SIZE: u64 = 120;
    let (buffer_variable, size_variable) = (c.pointer(0)?, c.pointer(1)?);
    if buffer_variable.is_null() || size_variable.is_null() {
        return Err(Errno::INVAL.into());
    } else if stream_state(c, stream).flags & FAILED != 0 {
        return c.give(EOF);
    }
    let mut buffer = c.load_pointer(buffer_variable)?;
    let size = if buffer.is_null() { 0 } else { c.load_long(size_variable)? as u64 };
    let (length, _) = look_ahead(c, stream, u64::MAX, Some(delimiter))?;
    if size <= length as u64 {
        let size = if size == 0 { FIRST_SIZE } else { size };
        let size = if size > length as u64 { size } else { (2 * size).max(length as u64 + 1) };
        buffer = realloc(c, buffer, size)?;
        c.store_pointer(buffer_variable, buffer)?;
        c.store_long(size_variable, size as i64)?;
    }
    if length == 0 {
        return c.give(EOF);
    }
    let line = take(c, stream, length);
    c.write_text(buffer, &line)?;
    c.give(length)
}
