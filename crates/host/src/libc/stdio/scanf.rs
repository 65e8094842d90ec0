//! The `scanf` family. It scans first and assigns afterwards, because a scan that waits for input starts again.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Rule;

use super::file::standard_stream;
use super::input::begin_input;
use super::orientation::Orientation::{self, Narrow, Wide};
use super::scan_source::{Origin, Source};
use super::scanner::{Assignment, Item, Scan, scan};
use super::specification::{Arguments, Need, Supply};
use super::{StreamId, stream_argument, stream_state, transferring};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, portable, sig};
use crate::libc::encoding::{UNIT, wide_as_utf8, wide_text, write_wide_units};
use crate::libc::heap::malloc;
use crate::libc::number::parse::Syntax::{self, C23, C99};

pub(super) const ON_STREAMS: Table = &transferring([
    portable("scanf __isoc99_scanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Narrow, C99)),
    portable("vscanf __isoc99_vscanf", sig!(fn(Ptr, VaList) -> Int), |c| from_stdin(c, Narrow, C99)),
    portable("__isoc23_scanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Narrow, C23)),
    portable("__isoc23_vscanf", sig!(fn(Ptr, VaList) -> Int), |c| from_stdin(c, Narrow, C23)),
    portable("fscanf __isoc99_fscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Narrow, C99)),
    portable("vfscanf __isoc99_vfscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_stream(c, Narrow, C99)),
    portable("__isoc23_fscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Narrow, C23)),
    portable("__isoc23_vfscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_stream(c, Narrow, C23)),
    on_linux("wscanf __isoc99_wscanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Wide, C99)),
    on_linux("vwscanf __isoc99_vwscanf", sig!(fn(Ptr, VaList) -> Int), |c| from_stdin(c, Wide, C99)),
    on_linux("__isoc23_wscanf", sig!(fn(Ptr, ...) -> Int), |c| from_stdin(c, Wide, C23)),
    on_linux("__isoc23_vwscanf", sig!(fn(Ptr, VaList) -> Int), |c| from_stdin(c, Wide, C23)),
    on_linux("fwscanf __isoc99_fwscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Wide, C99)),
    on_linux("vfwscanf __isoc99_vfwscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_stream(c, Wide, C99)),
    on_linux("__isoc23_fwscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_stream(c, Wide, C23)),
    on_linux("__isoc23_vfwscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_stream(c, Wide, C23)),
]);

pub(super) const FUNCTIONS: Table = &[
    portable("sscanf __isoc99_sscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Narrow, C99)),
    portable("vsscanf __isoc99_vsscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Narrow, C99)),
    portable("__isoc23_sscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Narrow, C23)),
    portable("__isoc23_vsscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Narrow, C23)),
    on_linux("swscanf __isoc99_swscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Wide, C99)),
    on_linux("vswscanf __isoc99_vswscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Wide, C99)),
    on_linux("__isoc23_swscanf", sig!(fn(Ptr, Ptr, ...) -> Int), |c| from_text(c, Wide, C23)),
    on_linux("__isoc23_vswscanf", sig!(fn(Ptr, Ptr, VaList) -> Int), |c| from_text(c, Wide, C23)),
];

fn from_stdin(c: &mut Call<'_>, orientation: Orientation, syntax: Syntax) -> LibraryResult {
    let stream = standard_stream(c, StreamId::STDIN)?;
    scan_stream(c, stream, orientation, 0, syntax)
}

fn from_stream(c: &mut Call<'_>, orientation: Orientation, syntax: Syntax) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    scan_stream(c, stream, orientation, 1, syntax)
}

fn scan_stream(
    c: &mut Call<'_>,
    stream: StreamId,
    orientation: Orientation,
    format_index: usize,
    syntax: Syntax,
) -> LibraryResult {
    begin_input(c, stream, orientation)?;
    if !stream_state(c, stream).access.can_read() {
        // Unlike `getc`, this leaves the stream's error flag alone.
        return Err(Errno::BADF.into());
    }
    scan_and_assign(c, Origin::Stream(stream, orientation), format_index, syntax)
}

fn from_text(c: &mut Call<'_>, orientation: Orientation, syntax: Syntax) -> LibraryResult {
    let text = c.pointer(0)?;
    let origin = match orientation {
        Narrow => Origin::Bytes(c.string(0)?),
        Wide => Origin::Wide(wide_text(c, text, u64::MAX)?),
    };
    scan_and_assign(c, origin, 1, syntax)
}

fn scan_and_assign(c: &mut Call<'_>, origin: Origin, format_index: usize, syntax: Syntax) -> LibraryResult {
    let mut source = Source::new(origin);
    let format = if source.is_wide() { wide_as_utf8(c, format_index)? } else { c.string(format_index)? };
    let Scan { assignments, result } = scan(c, &mut source, &format, syntax)?;
    let mut supply = Supply::new(&format, Arguments::after(c, format_index)?);
    for Assignment { index, span, allocates, item } in assignments {
        let target = Pointer::of(&supply.take(c, &Need { index, kind: Kind::Pointer, span: span.clone() })?);
        assign(c, target, item, allocates, &format[span])?;
    }
    source.finish(c);
    c.give(result)
}

fn assign(c: &mut Call<'_>, target: Pointer, item: Item, allocates: bool, conversion: &[u8]) -> Result<(), Failure> {
    let place = |c: &mut Call<'_>, size: u64| {
        if !allocates {
            return Ok::<_, Failure>(target);
        }
        let block = malloc(c, size)?;
        c.store_pointer(target, block)?;
        Ok(block)
    };
    match item {
        Item::Number(number) => c.guest.store(target, &number)?,
        Item::TooLarge { number, numeral } => {
            let (name, numeral, conversion) = (c.name(), numeral.escape_ascii(), conversion.escape_ascii());
            let why = format_args!("`{name}` reads {numeral}, which does not fit the variable of `{conversion}`");
            c.guest.undefined(Rule::LibraryContract, why)?;
            c.guest.store(target, &number)?;
        }
        Item::Bytes(bytes) => {
            let place = place(c, bytes.len() as u64)?;
            c.write_bytes(place, &bytes)?;
        }
        Item::Wide(text) => {
            let place = place(c, text.len() as u64 * UNIT)?;
            write_wide_units(c, place, &text)?;
        }
    }
    Ok(())
}
