//! Opening and closing streams.

use std::io::SeekFrom;

use llvet_machine::{Family, Kind, Pointer};
use llvet_semantics::Stop;

use super::backing::{Backing, close_backing, seek_descriptor};
use super::output::{flush_output, synchronise};
use super::suspend::Resume;
use super::{
    Buffering, EOF, Stream, StreamId, Streams, set_stream_flags, stream_argument, stream_state, tolerate, transferring,
};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Variables, on_unix, portable, sig};
use crate::linux::clock::real_time;
use crate::linux::fs::FileSystem;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags};
use crate::linux::fs::io::{close_descriptor, descriptor_argument};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::Name;

/// The size of glibc's `FILE`.
const FILE_SIZE: u64 = 216;

pub(crate) const VARIABLES: Variables = &[
    ("stdin __stdinp", |c| standard_variable(c, StreamId::STDIN)),
    ("stdout __stdoutp", |c| standard_variable(c, StreamId::STDOUT)),
    ("stderr __stderrp", |c| standard_variable(c, StreamId::STDERR)),
];

pub(super) const FUNCTIONS: Table = &[
    portable("fopen fopen64", sig!(fn(Ptr, Ptr) -> Ptr), fopen),
    on_unix("fdopen", sig!(fn(Int, Ptr) -> Ptr), |c| {
        let (number, access) = (descriptor_argument(c, 0)?, mode(c, 1)?);
        let flags = c.state.get::<Descriptors>().get(number)?.flags;
        if access.can_read() && !flags.can_read() || access.can_write() && !flags.can_write() {
            return Err(Errno::INVAL.into());
        } else if access.has(OpenFlags::APPEND) && !flags.has(OpenFlags::APPEND) {
            let appending = OpenFlags(flags.0 | OpenFlags::APPEND);
            c.state.get::<Descriptors>().get(number)?.set_flags(appending).map_err(Errno::from)?;
            go_to_start(c, number, access);
        }
        give_descriptor_stream(c, number, access)
    }),
    portable("tmpfile tmpfile64", sig!(fn() -> Ptr), |c| {
        c.guest.outside_effect()?;
        let (access, now) = (OpenFlags(OpenFlags::READ_WRITE), real_time(c));
        let file = c.state.get_mut::<FileSystem>().temporary_file(now);
        let number = c.state.get_mut::<Descriptors>().open(file, access)?;
        give_descriptor_stream(c, number, access)
    }),
];

pub(super) const CLOSING: Table = &transferring([
    portable("fclose", sig!(fn(Ptr) -> Int), |c| {
        let stream = stream_argument(c, 0)?;
        close_stream(c, stream, |c, status| c.give(status))
    }),
    portable("freopen freopen64", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), freopen),
]);

pub(crate) fn fopen(c: &mut Call<'_>) -> LibraryResult {
    let (name, access) = (Name::relative(c.string(0)?), mode(c, 1)?);
    let number = open_path(c, &name, access, 0o666)?;
    go_to_start(c, number, access);
    give_descriptor_stream(c, number, access)
}

const STANDARD_NAMES: [(&str, &str); 3] = [("stdin", "*stdin"), ("stdout", "*stdout"), ("stderr", "*stderr")];

fn standard_variable(c: &mut Call<'_>, stream: StreamId) -> Result<Pointer, Stop> {
    let (name, file_name) = STANDARD_NAMES[stream.0];
    c.variable(name, c.word_size(), |c, variable| {
        let file = c.guest.define_variable(file_name, FILE_SIZE, 8)?;
        attach(c, stream, file)?;
        c.store_pointer(variable, file)
    })
}

/// The stream that `stdin` or `stdout` names now: programs may assign to them.
#[inline]
pub(super) fn standard_stream(c: &mut Call<'_>, standard: StreamId) -> Result<StreamId, Stop> {
    let Some(variable) = c.existing_variable(STANDARD_NAMES[standard.0].0) else { return Ok(standard) };
    let address = c.guest.load(variable, Kind::Pointer)?.bits.low_u64();
    Ok(c.state.get::<Streams>().by_address.get(&address).copied().unwrap_or(standard))
}

fn attach(c: &mut Call<'_>, stream: StreamId, file: Pointer) -> Result<(), Stop> {
    /// The index of `_IO_save_base`. While it is null, gnulib's `fseeko` takes the stream to hold nothing, and moves the
    /// descriptor behind its back.
    const SAVE_BASE: u64 = 9;
    stream_state(c, stream).file = Some(file);
    c.state.get_mut::<Streams>().by_address.insert(file.address, stream);
    c.store_pointer(file.offset(SAVE_BASE * c.word_size()), file)
}

pub(super) fn mode(c: &mut Call<'_>, index: usize) -> Result<OpenFlags, Failure> {
    let text = c.string(index)?;
    let mut flags = match text.first() {
        Some(b'r') => OpenFlags::READ,
        Some(b'w') => OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE,
        Some(b'a') => OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::APPEND,
        _ => return Err(Errno::INVAL.into()),
    };
    if text.windows(5).any(|word| word == b",ccs=") {
        return Err(c.unsupported(format_args!("with a character set in its mode")).into());
    }
    for letter in text.iter().take_while(|&&letter| letter != b',') {
        match letter {
            b'+' => flags = flags & !OpenFlags::WRITE | OpenFlags::READ_WRITE,
            b'x' => flags |= OpenFlags::EXCLUSIVE,
            b'e' => flags |= OpenFlags::CLOSE_ON_EXEC,
            _ => {}
        }
    }
    Ok(OpenFlags(flags))
}

/// A stream that only appends starts at the end of its file.
fn go_to_start(c: &mut Call<'_>, number: i32, access: OpenFlags) {
    if access.has(OpenFlags::APPEND) && !access.can_read() {
        // A pipe cannot seek, and need not.
        let _ = seek_descriptor(c, number, SeekFrom::End(0));
    }
}

/// Returns a new stream that owns an open descriptor.
pub(crate) fn give_descriptor_stream(c: &mut Call<'_>, number: i32, access: OpenFlags) -> LibraryResult {
    give_stream(c, Backing::Descriptor(number), access)
}

pub(super) fn give_stream(c: &mut Call<'_>, backing: Backing, access: OpenFlags) -> LibraryResult {
    let file = c.guest.allocate(Family::Runtime, FILE_SIZE, 8, true)?.ok_or(Errno::NOMEM)?;
    let (all, stream) = (&mut c.state.get_mut::<Streams>().all, Stream::new(backing, access, Buffering::Full));
    let index = (STANDARD_NAMES.len()..all.len()).find(|&index| all[index].file.is_none()).unwrap_or(all.len());
    match all.get_mut(index) {
        Some(place) => *place = stream,
        None => all.push(stream),
    }
    attach(c, StreamId(index), file)?;
    c.give(file)
}

/// The descriptor behind a stream, if it has one.
pub(crate) fn stream_descriptor(c: &mut Call<'_>, stream: StreamId) -> Option<i32> {
    if let Backing::Descriptor(number) = stream_state(c, stream).backing { Some(number) } else { None }
}

/// Does what `fclose` does, which may take waiting, and gives `rest` its result.
pub(crate) fn close_stream(
    c: &mut Call<'_>,
    stream: StreamId,
    rest: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let later = rest.clone();
    let flushed = flush_output(c, stream, &Resume::with(move |c| close_stream(c, stream, later)));
    let status = tolerate(c, flushed)?.map_or(EOF, |()| 0);
    release_stream(c, stream, status, rest)
}

fn release_stream(
    c: &mut Call<'_>,
    stream: StreamId,
    flush_status: i32,
    rest: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let later = rest.clone();
    let closed = close_backing(c, stream, &Resume::with(move |c| release_stream(c, stream, flush_status, later)));
    let close_status = tolerate(c, closed)?.unwrap_or(EOF);
    let state = stream_state(c, stream);
    if let Some(file) = std::mem::replace(state, Stream::new(Backing::Closed, state.access, Buffering::None)).file {
        c.state.get_mut::<Streams>().by_address.remove(&file.address);
        if stream.0 >= STANDARD_NAMES.len() {
            c.guest.free(Family::Runtime, file, None)?;
        }
    }
    rest(c, if close_status == 0 { flush_status } else { close_status })
}

fn freopen(c: &mut Call<'_>) -> LibraryResult {
    let (access, stream, file) = (mode(c, 1)?, stream_argument(c, 2)?, c.pointer(2)?);
    let Some(number) = stream_descriptor(c, stream) else {
        return Err(c.unsupported(format_args!("of a stream that has no descriptor")).into());
    };
    let flushed = synchronise(c, stream, &Resume::Restart);
    tolerate(c, flushed)?;
    set_stream_flags(c, stream, |_| 0)?;
    // The old descriptor is closed last, for the name may be `/dev/stdout`.
    let name = if c.pointer(0)?.is_null() { format!("/proc/self/fd/{number}").into_bytes() } else { c.string(0)? };
    let reopened = open_path(c, &Name::relative(name), access, 0o666).and_then(|opened| {
        go_to_start(c, opened, access);
        move_descriptor(c, opened, number, access)
    });
    if let Err(Failure::Errno(_)) = reopened {
        // The failure to open is the one to tell of.
        let _ = close_descriptor(c, number);
    }
    *stream_state(c, stream) = match reopened {
        Ok(()) => Stream::new(Backing::Descriptor(number), access, Buffering::Full),
        Err(_) => Stream::new(Backing::Closed, access, Buffering::None),
    };
    stream_state(c, stream).file = Some(file);
    reopened.and_then(|()| c.give(file))
}

/// Gives an open descriptor another number, in place of the descriptor that has it.
fn move_descriptor(c: &mut Call<'_>, from: i32, to: i32, access: OpenFlags) -> Result<(), Failure> {
    if from != to {
        // The program may have closed it already.
        let _ = close_descriptor(c, to);
        let table = c.state.get_mut::<Descriptors>();
        table.duplicate(from, to)?;
        table.close(from)?;
        table.entry(to)?.closes_on_exec = access.has(OpenFlags::CLOSE_ON_EXEC);
    }
    Ok(())
}
