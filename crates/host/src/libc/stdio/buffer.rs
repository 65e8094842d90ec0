//! A stream's buffer and flags: `setvbuf`, `fflush`, `feof`, and `<stdio_ext.h>`.
//!
//! An array that the program lends to a stream is accessed whenever glibc would access it, so that one that is too
//! small, dead or in other use is reported. It is a copy: the stream's own bytes are what counts.

use llvet_machine::{Kind, Pointer, SyncId};
use llvet_semantics::decoded::Platform;
use llvet_semantics::{Rule, Scalar, Stop};

use super::backing::Backing;
use super::output::{flush_each, flush_output, synchronise};
use super::suspend::Resume;
use super::{
    AT_END, BUFSIZ, Buffering, Direction, EOF, FAILED, Stream, StreamId, Streams, queried_stream_argument,
    stream_argument, stream_state, transferring,
};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, on_unix, portable, sig};

pub(super) const FUNCTIONS: Table = &transferring([
    portable("fflush fflush_unlocked", sig!(fn(Ptr) -> Int), fflush),
    on_linux64("fcloseall", sig!(fn() -> Int), |c| {
        // glibc closes nothing.
        let all = c.state.get::<Streams>().those(|state| !matches!(state.backing, Backing::Closed));
        let unbuffer = |c: &mut Call<'_>, stream, resume: &Resume| {
            synchronise(c, stream, resume)?;
            let state = stream_state(c, stream);
            (state.buffering, state.lent) = (Buffering::None, None);
            Ok(())
        };
        flush_each(c, all, unbuffer, false, give_status)
    }),
    on_linux64("_flushlbf", sig!(fn()), |c| {
        let streams = c.state.get::<Streams>().those(|state| state.buffering == Buffering::Line);
        flush_each(c, streams, flush_output, false, |c, _| c.give(()))
    }),
    on_unix("setvbuf", sig!(fn(Ptr, Ptr, Int, Size) -> Int), |c| {
        let (stream, array, size) = (stream_argument(c, 0)?, c.pointer(1)?, c.size(3)?);
        let Some(&buffering) = [Buffering::Full, Buffering::Line, Buffering::None].get(c.int(2)? as usize) else {
            return c.give(EOF);
        };
        set_buffering(c, stream, buffering, array, size)?;
        c.give(0)
    }),
    portable("setbuf", sig!(fn(Ptr, Ptr)), |c| {
        // Other libraries have a smaller `BUFSIZ`, and the least is that of Windows.
        let is_glibc = c.guest.triple().platform == Platform::Glibc;
        set_buffer(c, if is_glibc { BUFSIZ as u64 } else { 512 })
    }),
    on_linux64("setbuffer", sig!(fn(Ptr, Ptr, Size)), |c| {
        let size = c.size(2)?;
        set_buffer(c, size)
    }),
    on_linux64("setlinebuf", sig!(fn(Ptr)), |c| {
        let stream = stream_argument(c, 0)?;
        set_buffering(c, stream, Buffering::Line, Pointer::NULL, 0)?;
        c.give(())
    }),
]);

pub(super) const QUERIES: Table = &[
    portable("feof feof_unlocked _IO_feof", sig!(fn(Ptr) -> Int), |c| give_flag(c, AT_END)),
    portable("ferror ferror_unlocked _IO_ferror", sig!(fn(Ptr) -> Int), |c| give_flag(c, FAILED)),
    portable("clearerr clearerr_unlocked", sig!(fn(Ptr)), |c| {
        let (stream, file) = (stream_argument(c, 0)?, c.pointer(0)?);
        stream_state(c, stream).flags = 0;
        c.guest.store_atomic(file, &Scalar::int(32, 0))?;
        c.give(())
    }),
    on_unix("fileno fileno_unlocked", sig!(fn(Ptr) -> Int), |c| {
        let stream = queried_stream_argument(c, 0)?;
        let Backing::Descriptor(number) = stream_state(c, stream).backing else { return Err(Errno::BADF.into()) };
        c.give(number)
    }),
    on_linux64("__fpurge", sig!(fn(Ptr)), |c| {
        let stream = stream_argument(c, 0)?;
        let state = stream_state(c, stream);
        state.drop_input();
        state.output.clear();
        state.unsettled = Direction::Neither;
        c.give(())
    }),
    on_linux64("__fpending", sig!(fn(Ptr) -> Size), |c| query(c, Stream::held_characters)),
    on_linux64("__fbufsize", sig!(fn(Ptr) -> Size), |c| {
        query(c, |state| match state.buffering {
            _ if state.lent.is_some() => state.capacity,
            // glibc makes a buffer when it first needs one.
            _ if state.direction == Direction::Neither && state.capacity > 1 => 0,
            Buffering::None => 1,
            Buffering::Full | Buffering::Line => state.capacity,
        })
    }),
    on_linux64("__flbf", sig!(fn(Ptr) -> Int), |c| {
        /// glibc gives the bit of `FILE::_flags`.
        const LINE_BUFFERED: usize = 0x200;
        query(c, |state| if state.buffering == Buffering::Line { LINE_BUFFERED } else { 0 })
    }),
    on_linux64("__freadable", sig!(fn(Ptr) -> Int), |c| query(c, |state| state.access.can_read().into())),
    on_linux64("__fwritable", sig!(fn(Ptr) -> Int), |c| query(c, |state| state.access.can_write().into())),
    on_linux64("__freading", sig!(fn(Ptr) -> Int), |c| {
        query(c, |&Stream { access, direction, .. }| {
            (!access.can_write() || access.can_read() && direction == Direction::Reading).into()
        })
    }),
    on_linux64("__fwriting", sig!(fn(Ptr) -> Int), |c| {
        query(c, |state| (!state.access.can_read() || state.direction == Direction::Writing).into())
    }),
    on_linux64("__fsetlocking", sig!(fn(Ptr, Int) -> Int), |c| {
        const QUERY: i32 = 0;
        const INTERNAL: i32 = 1;
        const BY_CALLER: i32 = 2;
        let (stream, wanted) = (stream_argument(c, 0)?, c.int(1)?);
        let state = stream_state(c, stream);
        let old = if state.is_locked_by_caller { BY_CALLER } else { INTERNAL };
        if wanted != QUERY {
            state.is_locked_by_caller = wanted == BY_CALLER;
        }
        c.give(old)
    }),
];

fn query(c: &mut Call<'_>, answer: fn(&Stream) -> usize) -> LibraryResult {
    let stream = queried_stream_argument(c, 0)?;
    let answer = answer(stream_state(c, stream));
    c.give(answer)
}

/// Reads the `FILE` itself, since gnulib's `fseterr` sets the flag there.
fn give_flag(c: &mut Call<'_>, flag: u32) -> LibraryResult {
    let (_, file) = (queried_stream_argument(c, 0)?, c.pointer(0)?);
    let flags = c.guest.load_atomic(file, Kind::Int(32))?.bits.low_u64() as u32;
    c.give(flags & flag != 0)
}

fn give_status(c: &mut Call<'_>, has_succeeded: bool) -> LibraryResult {
    c.give(if has_succeeded { 0 } else { EOF })
}

fn fflush(c: &mut Call<'_>) -> LibraryResult {
    if c.pointer(0)?.is_null() {
        c.guest.outside_effect()?;
        let written = c.state.get::<Streams>().those(|state| state.direction == Direction::Writing);
        return flush_each(c, written, synchronise, false, give_status);
    }
    let stream = stream_argument(c, 0)?;
    let &mut Stream { consumed, altered, backing, .. } = stream_state(c, stream);
    // glibc then loses its place in the file.
    if consumed < altered && backing.can_seek(c) {
        return Err(c.unsupported(format_args!("after `ungetc` of a byte that was not just read")).into());
    }
    synchronise(c, stream, &Resume::Restart)?;
    c.give(0)
}

fn set_buffer(c: &mut Call<'_>, size: u64) -> LibraryResult {
    let (stream, array) = (stream_argument(c, 0)?, c.pointer(1)?);
    set_buffering(c, stream, if array.is_null() { Buffering::None } else { Buffering::Full }, array, size)?;
    c.give(())
}

fn set_buffering(
    c: &mut Call<'_>,
    stream: StreamId,
    buffering: Buffering,
    array: Pointer,
    size: u64,
) -> Result<(), Failure> {
    if array.is_null() && buffering != Buffering::None {
        // The stream keeps the buffer that it has.
        stream_state(c, stream).buffering = buffering;
        return Ok(());
    }
    synchronise(c, stream, &Resume::Restart)?;
    let lent = (buffering != Buffering::None && size > 0).then_some(array);
    if let Some(array) = lent {
        // C makes its contents indeterminate. Copying it onto itself checks that all of it can be written.
        c.move_bytes(array, array, size)?;
        c.guest.release(SyncId(array.address));
    }
    let state = stream_state(c, stream);
    (state.lent, state.direction) = (lent, Direction::Neither);
    (state.buffering, state.capacity) = if lent.is_some() { (buffering, size as usize) } else { (Buffering::None, 1) };
    Ok(())
}

/// Runs `access` on the stream's array, if it has one, and its size. The stream's lock orders such accesses.
fn with_lent_buffer(
    c: &mut Call<'_>,
    stream: StreamId,
    access: impl FnOnce(&mut Call<'_>, Pointer, usize) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let &mut Stream { lent: Some(array), capacity, .. } = stream_state(c, stream) else { return Ok(()) };
    c.guest.acquire(SyncId(array.address));
    access(c, array, capacity).inspect_err(|_| {
        // The report may come long after `setbuf`, even at exit, and names only the object.
        c.guest
            .hint("a stream uses the array from `setbuf` or `setvbuf` until it is closed, which may be at exit".into());
    })?;
    c.guest.release(SyncId(array.address));
    Ok(())
}

/// Checks that the array is still there to be read from.
pub(super) fn touch_lent_buffer(c: &mut Call<'_>, stream: StreamId) -> Result<(), Stop> {
    with_lent_buffer(c, stream, |c, array, _| c.guest.read(array, 1).map(drop))
}

/// Puts what has just been read into the array.
pub(super) fn show_input(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Stop> {
    with_lent_buffer(c, stream, |c, array, size| c.write_bytes(array, &bytes[..size.min(bytes.len())]))
}

/// Puts output that is about to be held into the array, going round to its start when that is full.
pub(super) fn show_output(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Stop> {
    let state = stream_state(c, stream);
    if state.output.is_empty() {
        state.lent_from = state.sent;
    }
    let end = state.sent - state.lent_from + (state.output.len() + bytes.len()) as u64;
    with_lent_buffer(c, stream, |c, array, size| {
        ring_parts(end, bytes, size).into_iter().try_for_each(|(index, part)| c.write_bytes(array.offset(index), part))
    })
}

/// Reports an array that no longer has the output that the stream is about to write from it.
pub(super) fn check_held_output(c: &mut Call<'_>, stream: StreamId) -> Result<(), Stop> {
    let state = stream_state(c, stream);
    if state.lent.is_none() {
        return Ok(());
    }
    let (end, held) = (state.sent - state.lent_from + state.output.len() as u64, state.output.clone());
    with_lent_buffer(c, stream, |c, array, size| {
        for (index, part) in ring_parts(end, &held, size).into_iter().filter(|(_, part)| !part.is_empty()) {
            let found = c.guest.read(array.offset(index), part.len() as u64)?;
            let changed = found.iter().zip(part).position(|(found, &held)| found.bits != held);
            // There is nothing to peek at in an array that is gone, which has a report of its own.
            if changed.is_some_and(|at| !c.guest.peek(array.offset(index + at as u64), 1).is_empty()) {
                let why = format_args!("the array that is a stream's buffer was overwritten while it held output");
                return c.guest.undefined(Rule::LibraryContract, why);
            }
        }
        Ok(())
    })
}

/// Where the last of `bytes`, which end at the place `end`, lie in a ring of `size` bytes.
fn ring_parts(end: u64, bytes: &[u8], size: usize) -> [(u64, &[u8]); 2] {
    let kept = &bytes[bytes.len().saturating_sub(size)..];
    let index = (end - kept.len() as u64) % size as u64;
    let (first, second) = kept.split_at(kept.len().min(size - index as usize));
    [(index, first), (0, second)]
}
