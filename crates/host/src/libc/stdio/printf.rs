//! The `printf` family.

use llvet_machine::Kind;

use super::conversion::{Amount, Conversion, parse};
use super::file::standard_stream;
use super::output::write_and_give;
use super::printer::{Printer, Unit, float_text};
use super::specification::Arguments;
use super::wide::write_wide;
use super::{EOF, StreamId, stream_argument, tolerate, transferring};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_posix, portable, sig};
use crate::libc::encoding::{wide_as_utf8, write_wide_units};
use crate::libc::fortify::unless_overflowing;
use crate::libc::heap::malloc_text;
use crate::linux::fs::io::{descriptor_argument, write_descriptor};

// The `_chk` forms have a flag, and some an object size, before the format.
pub(super) const ON_STREAMS: Table = &transferring([
    portable("printf", sig!(fn(Ptr, ...) -> Int), |c| to_stdout(c, 0)),
    portable("vprintf", sig!(fn(Ptr, VaList) -> Int), |c| to_stdout(c, 0)),
    portable("__printf_chk", sig!(fn(Int, Ptr, ...) -> Int), |c| to_stdout(c, 1)),
    portable("__vprintf_chk", sig!(fn(Int, Ptr, VaList) -> Int), |c| to_stdout(c, 1)),
    portable("fprintf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| to_stream(c, 1)),
    portable("vfprintf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| to_stream(c, 1)),
    portable("__fprintf_chk", sig!(fn(Ptr, Int, Ptr, ...) -> Int), |c| to_stream(c, 2)),
    portable("__vfprintf_chk", sig!(fn(Ptr, Int, Ptr, VaList) -> Int), |c| to_stream(c, 2)),
    on_posix("dprintf", sig!(fn(Int, Ptr, ...) -> Int), |c| to_descriptor(c, 1)),
    on_posix("vdprintf", sig!(fn(Int, Ptr, VaList) -> Int), |c| to_descriptor(c, 1)),
    on_linux("__dprintf_chk", sig!(fn(Int, Int, Ptr, ...) -> Int), |c| to_descriptor(c, 2)),
    on_linux("__vdprintf_chk", sig!(fn(Int, Int, Ptr, VaList) -> Int), |c| to_descriptor(c, 2)),
    on_linux("wprintf", sig!(fn(Ptr, ...) -> Int), |c| to_wide_stdout(c, 0)),
    on_linux("vwprintf", sig!(fn(Ptr, VaList) -> Int), |c| to_wide_stdout(c, 0)),
    on_linux("__wprintf_chk", sig!(fn(Int, Ptr, ...) -> Int), |c| to_wide_stdout(c, 1)),
    on_linux("__vwprintf_chk", sig!(fn(Int, Ptr, VaList) -> Int), |c| to_wide_stdout(c, 1)),
    on_linux("fwprintf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| to_wide_file(c, 1)),
    on_linux("vfwprintf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| to_wide_file(c, 1)),
    on_linux("__fwprintf_chk", sig!(fn(Ptr, Int, Ptr, ...) -> Int), |c| to_wide_file(c, 2)),
    on_linux("__vfwprintf_chk", sig!(fn(Ptr, Int, Ptr, VaList) -> Int), |c| to_wide_file(c, 2)),
]);

pub(super) const FUNCTIONS: Table = &[
    portable("sprintf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| to_buffer(c, u64::MAX, 1)),
    portable("vsprintf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| to_buffer(c, u64::MAX, 1)),
    portable("__sprintf_chk", sig!(fn(Ptr, Int, Size, Ptr, ...) -> Int), to_fortified_buffer).calling_back(),
    portable("__vsprintf_chk", sig!(fn(Ptr, Int, Size, Ptr, VaList) -> Int), to_fortified_buffer).calling_back(),
    portable("snprintf", sig!(fn(Ptr, Size, Ptr, ...) -> Int), |c| to_sized_buffer(c, 2)),
    portable("vsnprintf", sig!(fn(Ptr, Size, Ptr, VaList) -> Int), |c| to_sized_buffer(c, 2)),
    portable("__snprintf_chk", sig!(fn(Ptr, Size, Int, Size, Ptr, ...) -> Int), |c| fortified(c, to_sized_buffer))
        .calling_back(),
    portable("__vsnprintf_chk", sig!(fn(Ptr, Size, Int, Size, Ptr, VaList) -> Int), |c| fortified(c, to_sized_buffer))
        .calling_back(),
    portable("asprintf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| to_block(c, 1)),
    portable("vasprintf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| to_block(c, 1)),
    on_linux("__asprintf_chk", sig!(fn(Ptr, Int, Ptr, ...) -> Int), |c| to_block(c, 2)),
    on_linux("__vasprintf_chk", sig!(fn(Ptr, Int, Ptr, VaList) -> Int), |c| to_block(c, 2)),
    on_linux("strfromf", sig!(fn(Ptr, Size, Ptr, Float) -> Int), strfrom),
    on_linux("strfromd", sig!(fn(Ptr, Size, Ptr, Double) -> Int), strfrom),
    on_linux("strfroml", sig!(fn(Ptr, Size, Ptr, LongDouble) -> Int), strfrom),
    on_linux("gcvt", sig!(fn(Double, Int, Ptr) -> Ptr), |c| {
        let (value, digits, buffer) = (c.argument(0, Kind::Float(64))?, c.int(1)?.min(17), c.pointer(2)?);
        let text = float_text(c, b'g', usize::try_from(digits).ok(), value)?;
        c.write_text(buffer, &text)?;
        c.give(buffer)
    }),
    on_linux("swprintf", sig!(fn(Ptr, Size, Ptr, ...) -> Int), |c| to_wide_buffer(c, 2)),
    on_linux("vswprintf", sig!(fn(Ptr, Size, Ptr, VaList) -> Int), |c| to_wide_buffer(c, 2)),
    on_linux("__swprintf_chk", sig!(fn(Ptr, Size, Int, Size, Ptr, ...) -> Int), |c| fortified(c, to_wide_buffer))
        .calling_back(),
    on_linux("__vswprintf_chk", sig!(fn(Ptr, Size, Int, Size, Ptr, VaList) -> Int), |c| fortified(c, to_wide_buffer))
        .calling_back(),
];

fn to_stdout(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let stream = standard_stream(c, StreamId::STDOUT)?;
    print_on(c, stream, format_index)
}

fn to_stream(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    print_on(c, stream, format_index)
}

fn print_on(c: &mut Call<'_>, stream: StreamId, format_index: usize) -> LibraryResult {
    let (printer, result) = print_call(c, format_index)?;
    write_and_give(c, stream, &printer.output, result)
}

/// Expands the call's format as far as it can: what comes before a failure is still written. Gives what `printf` returns.
fn print_call(c: &mut Call<'_>, format_index: usize) -> Result<(Printer, i32), Failure> {
    let (template, arguments) = (c.string(format_index)?, Arguments::after(c, format_index)?);
    let mut printer = Printer::new(c, Unit::Byte);
    let printed = printer.print(c, &template, arguments);
    let result = tolerate(c, printed)?.map_or(EOF, |()| printer.output.len() as i32);
    Ok((printer, result))
}

fn to_descriptor(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let (number, (printer, result)) = (descriptor_argument(c, 0)?, print_call(c, format_index)?);
    write_descriptor(c, number, &printer.output)?;
    c.give(result)
}

fn to_buffer(c: &mut Call<'_>, size: u64, format_index: usize) -> LibraryResult {
    let length = fill_buffer(c, size, format_index)?;
    c.give(length)
}

fn to_fortified_buffer(c: &mut Call<'_>) -> LibraryResult {
    let length = fill_buffer(c, u64::MAX, 3)?;
    let (overflows, result) = (length.max(0) as u64 >= c.size(2)?, c.give(length));
    unless_overflowing(c, overflows, result)
}

/// Prints to a buffer whose size, which is argument 1, may not exceed that of its object.
fn fortified(c: &mut Call<'_>, print: fn(&mut Call<'_>, usize) -> LibraryResult) -> LibraryResult {
    let (overflows, result) = (c.size(1)? > c.size(3)?, print(c, 4));
    unless_overflowing(c, overflows, result)
}

/// Gives the length of the whole text, or -1.
fn fill_buffer(c: &mut Call<'_>, size: u64, format_index: usize) -> Result<i32, Failure> {
    let (buffer, (printer, result)) = (c.pointer(0)?, print_call(c, format_index)?);
    let written = size.min(printer.output.len() as u64 + 1);
    for &(source, length) in &printer.strings {
        c.require_disjoint((buffer, written), (source, length))?;
    }
    c.write_truncated(buffer, size, &printer.output)?;
    Ok(result)
}

fn to_block(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let (result, arguments) = (c.pointer(0)?, Arguments::after(c, format_index)?);
    let text = format(c, format_index, arguments)?;
    let block = malloc_text(c, &text)?;
    c.store_pointer(result, block)?;
    c.give(text.len())
}

fn to_wide_buffer(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let (buffer, size, mut text) = (c.pointer(0)?, c.size(1)?, format_wide(c, format_index)?);
    let length = text.len();
    text.truncate(size.saturating_sub(1) as usize);
    text.extend((size > 0).then_some(0));
    write_wide_units(c, buffer, &text)?;
    c.give(if (length as u64) < size { length as i64 } else { -1 })
}

fn to_wide_stdout(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let stream = standard_stream(c, StreamId::STDOUT)?;
    to_wide_stream(c, stream, format_index)
}

fn to_wide_file(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    to_wide_stream(c, stream, format_index)
}

fn to_wide_stream(c: &mut Call<'_>, stream: StreamId, format_index: usize) -> LibraryResult {
    let text = format_wide(c, format_index)?;
    write_wide(c, stream, &text, text.len() as i32)
}

/// Expands the format that is argument `format_index`.
pub(crate) fn format(c: &mut Call<'_>, format_index: usize, arguments: Arguments) -> Result<Vec<u8>, Failure> {
    let (template, mut printer) = (c.string(format_index)?, Printer::new(c, Unit::Byte));
    printer.print(c, &template, arguments)?;
    Ok(printer.output)
}

/// Expands a wide format, by way of UTF-8.
fn format_wide(c: &mut Call<'_>, format_index: usize) -> Result<Vec<u32>, Failure> {
    let (template, arguments) = (wide_as_utf8(c, format_index)?, Arguments::after(c, format_index)?);
    let mut printer = Printer::new(c, Unit::Character);
    printer.print(c, &template, arguments)?;
    Ok(std::str::from_utf8(&printer.output).map_err(|_| Errno::ILSEQ)?.chars().map(u32::from).collect())
}

fn strfrom(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, size, template) = (c.pointer(0)?, c.size(1)?, c.string(2)?);
    let conversions = parse(c, &template)?;
    let [Conversion { precision, letter: letter @ (b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G'), .. }] = conversions[..]
    else {
        return Err(c.misuse(format_args!("needs a format that is one conversion of a float")).into());
    };
    let width = c.float_width(c.signature().parameters[3])?;
    let (value, precision) =
        (c.argument(3, Kind::Float(width))?, if let Amount::Given(digits) = precision { Some(digits) } else { None });
    let text = float_text(c, letter, precision, value)?;
    c.write_truncated(buffer, size, &text)?;
    c.give(text.len())
}

/// Prints to a buffer whose size is argument 1.
fn to_sized_buffer(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    let size = c.size(1)?;
    to_buffer(c, size, format_index)
}
