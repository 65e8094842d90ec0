//! Unformatted input and output: `fputc`, `fgets`, `fread` and their kin.

use llvet_machine::Pointer;

use super::StreamId;
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::table::Table;

const EOF: i32 = -1;

pub(crate) const FUNCTIONS: Table = &[
    ("fputc putc _IO_putc fputc_unlocked putc_unlocked", |c| {
        let (byte, stream) = (c.int(0)?, c.stream(1)?);
        put(c, stream, byte)
    }),
    ("putchar putchar_unlocked", |c| {
        let (byte, stream) = (c.int(0)?, c.standard_stream(StreamId::STDOUT)?);
        put(c, stream, byte)
    }),
    ("__overflow", |c| {
        let (stream, byte) = (c.stream(0)?, c.int(1)?);
        put(c, stream, byte)
    }),
    ("fputs fputs_unlocked", |c| {
        let (text, stream) = (c.string(0)?, c.stream(1)?);
        c.write_stream(stream, &text)?;
        c.give(1)
    }),
    ("puts", |c| {
        let (mut text, stream) = (c.string(0)?, c.standard_stream(StreamId::STDOUT)?);
        text.push(b'\n');
        c.write_stream(stream, &text)?;
        c.give(text.len().min(i32::MAX as usize))
    }),
    ("fwrite fwrite_unlocked", |c| {
        let (buffer, size, count, stream) = (c.pointer(0)?, c.size(1)?, c.size(2)?, c.stream(3)?);
        let bytes = c.outgoing_bytes(buffer, size.saturating_mul(count))?;
        match c.write_stream(stream, &bytes) {
            Err(Failure::Errno(errno)) => c.set_errno(errno).map_err(Failure::from).and_then(|()| c.give(0)),
            written => written.and_then(|()| c.give(if size == 0 { 0 } else { count })),
        }
    }),
    ("fgetc getc _IO_getc fgetc_unlocked getc_unlocked __uflow", |c| {
        let stream = c.stream(0)?;
        get(c, stream)
    }),
    ("getchar getchar_unlocked", |c| {
        let stream = c.standard_stream(StreamId::STDIN)?;
        get(c, stream)
    }),
    ("ungetc", |c| {
        let (byte, stream) = (c.int(0)?, c.stream(1)?);
        if byte == EOF {
            return c.give(EOF);
        }
        c.unread_stream_byte(stream, byte as u8)?;
        c.give(byte & 0xff)
    }),
    ("fgets fgets_unlocked", |c| fgets(c, 1)),
    ("__fgets_chk __fgets_unlocked_chk", |c| fgets(c, 2)),
    ("gets", |c| {
        let (buffer, line) = (c.pointer(0)?, c.read_stream(StreamId::STDIN, u64::MAX, Some(b'\n'))?);
        if line.is_empty() {
            return c.give(Pointer::NULL);
        }
        c.write_text(buffer, line.strip_suffix(b"\n").unwrap_or(&line))?;
        c.give(buffer)
    }),
    ("fread fread_unlocked", |c| fread(c, 1)),
    ("__fread_chk __fread_unlocked_chk", |c| fread(c, 2)),
    ("getline", |c| {
        let stream = c.stream(2)?;
        getdelim(c, stream, b'\n')
    }),
    ("getdelim __getdelim", |c| {
        let (delimiter, stream) = (c.int(2)?, c.stream(3)?);
        getdelim(c, stream, delimiter as u8)
    }),
    ("fputwc putwc", |c| {
        let stream = c.stream(1)?;
        put_wide(c, stream)
    }),
    ("putwchar", |c| put_wide(c, StreamId::STDOUT)),
    ("fputws", |c| {
        let (text, stream) = (c.pointer(0)?, c.stream(1)?);
        let text = c.wide_text(text, u64::MAX)?;
        c.write_wide(stream, &text)?;
        c.give(1)
    }),
    ("fgetwc getwc", |c| {
        let stream = c.stream(0)?;
        get_wide(c, stream)
    }),
    ("getwchar", |c| get_wide(c, StreamId::STDIN)),
    ("ungetwc", |c| {
        let (wide, stream, mut bytes) = (c.int(0)?, c.stream(1)?, Vec::new());
        c.system.locale.encoding().encode(wide as u32, &mut bytes)?;
        bytes.into_iter().rev().try_for_each(|byte| c.unread_stream_byte(stream, byte))?;
        c.give(wide)
    }),
    ("fgetws __fgetws_chk", |c| {
        let first = if c.name == "fgetws" { 1 } else { 2 };
        let (buffer, size, stream, mut line) = (c.pointer(0)?, c.int(first)?, c.stream(first + 1)?, Vec::new());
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
        c.write_wide_units(buffer, &line)?;
        c.give(buffer)
    }),
    ("putw", |c| {
        let (word, stream) = (c.int(0)?, c.stream(1)?);
        c.write_stream(stream, &if c.guest.is_big_endian() { word.to_be_bytes() } else { word.to_le_bytes() })?;
        c.give(0)
    }),
    ("getw", |c| {
        let (stream, decode) =
            (c.stream(0)?, if c.guest.is_big_endian() { i32::from_be_bytes } else { i32::from_le_bytes });
        let word = c.read_stream(stream, 4, None)?.try_into().map_or(EOF, decode);
        c.give(word)
    }),
];

impl Call<'_> {
    /// Writes wide characters in the locale's encoding, with `?` for those that it lacks.
    pub(super) fn write_wide(&mut self, stream: StreamId, text: &[u32]) -> Result<(), Failure> {
        let mut bytes = Vec::new();
        for &wide in text {
            self.system.locale.encoding().encode(wide, &mut bytes).unwrap_or_else(|_| bytes.push(b'?'));
        }
        self.write_stream(stream, &bytes)
    }
}

#[inline]
fn put(c: &mut Call<'_>, stream: StreamId, byte: i32) -> Outcome {
    c.write_stream(stream, &[byte as u8])?;
    c.give(byte & 0xff)
}

#[inline]
fn get(c: &mut Call<'_>, stream: StreamId) -> Outcome {
    let byte = c.read_stream_byte(stream)?;
    c.give(byte.map_or(EOF, i32::from))
}

fn put_wide(c: &mut Call<'_>, stream: StreamId) -> Outcome {
    let wide = c.int(0)?;
    c.write_wide(stream, &[wide as u32])?;
    c.give(wide)
}

fn get_wide(c: &mut Call<'_>, stream: StreamId) -> Outcome {
    let wide = read_wide(c, stream)?;
    c.give(wide.map_or(EOF, |wide| wide as i32))
}

fn read_wide(c: &mut Call<'_>, stream: StreamId) -> Result<Option<u32>, Failure> {
    let mut bytes = Vec::new();
    while let Some(byte) = c.read_stream_byte(stream)? {
        bytes.push(byte);
        if let Some(wide) = c.system.locale.encoding().decode(&bytes)? {
            return Ok(Some(wide));
        }
    }
    Ok(None)
}

/// The size is argument `first`, and the stream follows it.
fn fgets(c: &mut Call<'_>, first: usize) -> Outcome {
    let (buffer, size, stream) = (c.pointer(0)?, c.int(first)?, c.stream(first + 1)?);
    let line = c.read_stream(stream, size.max(1) as u64 - 1, Some(b'\n'))?;
    if line.is_empty() && size != 1 {
        return c.give(Pointer::NULL);
    }
    c.write_text(buffer, &line)?;
    c.give(buffer)
}

/// The size is argument `first`, and the count and the stream follow it.
fn fread(c: &mut Call<'_>, first: usize) -> Outcome {
    let (buffer, size, count, stream) = (c.pointer(0)?, c.size(first)?, c.size(first + 1)?, c.stream(first + 2)?);
    let bytes = c.read_stream(stream, size.saturating_mul(count), None)?;
    c.write_bytes(buffer, &bytes)?;
    c.give((bytes.len() as u64).checked_div(size).unwrap_or(0))
}

fn getdelim(c: &mut Call<'_>, stream: StreamId, delimiter: u8) -> Outcome {
    /// The size of the block that glibc starts with.
    const FIRST_SIZE: u64 = 120;
    let (buffer_variable, size_variable) = (c.pointer(0)?, c.pointer(1)?);
    if buffer_variable.is_null() || size_variable.is_null() {
        return Err(Errno::INVAL.into());
    }
    let mut buffer = c.load_pointer(buffer_variable)?;
    let size = if buffer.is_null() { 0 } else { c.load_long(size_variable)? as u64 };
    let line = c.read_stream(stream, u64::MAX, Some(delimiter))?;
    if size <= line.len() as u64 {
        let size = (line.len() as u64 + 1).max(if size == 0 { FIRST_SIZE } else { size * 2 });
        buffer = c.realloc(buffer, size)?;
        c.store_pointer(buffer_variable, buffer)?;
        c.store_long(size_variable, size as i64)?;
    }
    if line.is_empty() {
        return c.give(EOF);
    }
    c.write_text(buffer, &line)?;
    c.give(line.len())
}
