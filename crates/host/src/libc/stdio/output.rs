//! Writing through a stream's buffer, and flushing it.

use std::io::SeekFrom;

use llvet_semantics::Rule;

use super::backing::{Backing, seek_backing, write_backing};
use super::buffer::{check_held_output, show_output};
use super::orientation::{Orientation, orient};
use super::suspend::Resume;
use super::{Buffering, Direction, Stream, StreamId, Streams, note_failure, stream_state, tolerate};
use crate::call::{Call, Errno, Failure, LibraryResult, State};
use crate::linux::clock::START;
use crate::linux::fs::descriptor::Descriptors;
use crate::linux::process::SuddenEnd;

/// Whether all was written, or else how many bytes count as written. `errno` then says why.
pub(super) type Written = Result<(), usize>;

/// One write to the backing. Its places count the stream's output, as [`Stream::sent`] does.
#[derive(Clone, Copy)]
struct Portion {
    end: u64,
    /// What is before this place counts as written even if the write fails, since it had gone into the buffer.
    buffered: u64,
}

/// The writes that one call's output makes due.
#[derive(Clone, Default)]
struct Delivery {
    /// The place of the call's first byte.
    start: u64,
    portions: Vec<Portion>,
}

impl Stream {
    /// Adds output to the buffer, and plans the writes as glibc makes them: the buffer once it overflows, then whole
    /// blocks straight from the caller, then each line of the rest.
    #[inline]
    fn hold(&mut self, bytes: &[u8]) -> Delivery {
        /// A smaller buffer has no blocks: all that overflows it is written.
        const LEAST_BLOCK: usize = 128;
        let (held, was_writing) = (self.output.len(), self.direction == Direction::Writing);
        let capacity = if self.buffering == Buffering::None { 0 } else { self.capacity };
        let room = if was_writing { capacity.saturating_sub(held) } else { 0 };
        (self.direction, self.unsettled) = (Direction::Writing, Direction::Writing);
        self.output.extend_from_slice(bytes);
        let start = self.sent + held as u64;
        let portion =
            |end: usize, buffered: usize| Portion { end: start + end as u64, buffered: start + buffered as u64 };
        let mut portions = Vec::new();
        if let Some(excess @ 1..) = bytes.len().checked_sub(room) {
            // A lone byte goes into a buffer of any size.
            let kept = if capacity >= LEAST_BLOCK || bytes.len() == 1 && capacity > 1 { excess % capacity } else { 0 };
            portions = vec![portion(room, room), portion(bytes.len() - kept, room)];
            if self.buffering == Buffering::Line {
                let newlines = (bytes.len() - kept..bytes.len()).filter(|&index| bytes[index] == b'\n');
                portions.extend(newlines.map(|newline| portion(newline + 1, newline)));
            }
        } else if self.buffering == Buffering::Line
            && let Some(newline) = bytes.iter().rposition(|&byte| byte == b'\n')
        {
            portions.push(portion(newline + 1, newline + 1));
        }
        Delivery { start, portions }
    }
}

/// Takes output into the buffer.
#[inline]
fn accept(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<Delivery, Failure> {
    c.guest.outside_effect()?;
    let state = &mut c.state.get_mut::<Streams>().all[stream.0];
    if !state.access.can_write() {
        return note_failure(c, stream, Err(Errno::BADF.into()));
    } else if bytes.is_empty() {
        return Ok(Delivery::default());
    } else if state.holder.is_some_and(|(holder, _)| holder != c.guest.thread()) {
        state.postponed.extend_from_slice(bytes);
        return Ok(Delivery::default());
    } else if state.lent.is_none() && state.direction == Direction::Writing {
        return Ok(state.hold(bytes));
    }
    turn_to_output(c, stream)?;
    show_output(c, stream, bytes)?;
    Ok(stream_state(c, stream).hold(bytes))
}

fn turn_to_output(c: &mut Call<'_>, stream: StreamId) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    // A socket or a terminal cannot be positioned, so there only input that is still held matters.
    let (backing, holds_input) = (state.backing, !state.unread().is_empty());
    if state.unsettled == Direction::Reading && (holds_input || backing.can_seek(c)) {
        let why = format_args!("`{}` writes straight after input, with no `fseek` between", c.name());
        c.guest.undefined(Rule::LibraryContract, why)?;
    }
    give_back_input(c, stream, &Resume::Never)
}

/// Writes what is held before the place `end`. A failure loses all that is held, as in glibc.
fn write_out(c: &mut Call<'_>, stream: StreamId, end: u64, resume: &Resume) -> Result<(), Failure> {
    loop {
        let state = stream_state(c, stream);
        let count = end.saturating_sub(state.sent).min(state.output.len() as u64) as usize;
        if count == 0 {
            return Ok(());
        }
        let (bytes, tries_again) = (state.output[..count].to_vec(), matches!(state.backing, Backing::Descriptor(_)));
        check_held_output(c, stream)?;
        let written = write_backing(c, stream, &bytes, resume);
        let (state, taken) = (stream_state(c, stream), written.unwrap_or(0));
        state.output.drain(..taken);
        state.sent += taken as u64;
        let errno = match written {
            Ok(_) if taken == count || tries_again => continue,
            // A short write fails with no error number of its own.
            Ok(_) => c.errno()?,
            Err(Failure::Errno(errno)) => errno,
            Err(other) => return Err(other),
        };
        stream_state(c, stream).output.clear();
        return note_failure(c, stream, Err(errno.into()));
    }
}

/// Writes bytes whatever the stream's orientation, waits as long as that takes, and goes on with `rest`.
#[inline]
pub(super) fn write_then(
    c: &mut Call<'_>,
    stream: StreamId,
    bytes: &[u8],
    rest: impl FnOnce(&mut Call<'_>, Written) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let accepted = accept(c, stream, bytes);
    match tolerate(c, accepted)? {
        None => rest(c, Err(0)),
        Some(delivery) if delivery.portions.is_empty() => rest(c, Ok(())),
        Some(delivery) => deliver(c, stream, delivery, rest),
    }
}

fn deliver(
    c: &mut Call<'_>,
    stream: StreamId,
    delivery: Delivery,
    rest: impl FnOnce(&mut Call<'_>, Written) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (later_delivery, later_rest) = (delivery.clone(), rest.clone());
    let resume = Resume::with(move |c| deliver(c, stream, later_delivery, later_rest));
    for Portion { end, buffered } in delivery.portions {
        let written = write_out(c, stream, end, &resume);
        if tolerate(c, written)?.is_none() {
            let counted = stream_state(c, stream).sent.max(buffered) - delivery.start;
            return rest(c, Err(counted as usize));
        }
    }
    rest(c, Ok(()))
}

/// Writes bytes, and returns `result`, or -1 after a failure.
#[inline]
pub(super) fn write_and_give(c: &mut Call<'_>, stream: StreamId, bytes: &[u8], result: i32) -> LibraryResult {
    orient(c, stream, Orientation::Narrow)?;
    write_then(c, stream, bytes, move |c, written| c.give(written.map_or(super::EOF, |()| result)))
}

/// Does what `fwrite` does, but never steps aside. A failure sets the stream's error flag.
#[inline]
pub(crate) fn write_narrow(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
    orient(c, stream, Orientation::Narrow)?;
    write_without_orienting(c, stream, bytes)
}

/// The same on a stream of either orientation, as the library writes its own messages.
pub(crate) fn write_stream(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
    stream_state(c, stream).orientation.get_or_insert(Orientation::Narrow);
    write_without_orienting(c, stream, bytes)
}

/// Writes the message of `perror`, which orients `stderr` only if its descriptor cannot be read. A terminal's can.
pub(crate) fn write_perror(c: &mut Call<'_>, bytes: &[u8]) -> Result<(), Failure> {
    let can_read = match stream_state(c, StreamId::STDERR).backing {
        Backing::Descriptor(number) => {
            c.state.get::<Descriptors>().get(number).is_ok_and(|file| file.flags.can_read() || file.is_terminal())
        }
        _ => false,
    };
    if can_read {
        write_without_orienting(c, StreamId::STDERR, bytes)
    } else {
        write_stream(c, StreamId::STDERR, bytes)
    }
}

pub(super) fn write_without_orienting(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
    let delivery = accept(c, stream, bytes)?;
    delivery.portions.iter().try_for_each(|portion| write_out(c, stream, portion.end, &Resume::Never))
}

pub(super) fn flush_output(c: &mut Call<'_>, stream: StreamId, resume: &Resume) -> Result<(), Failure> {
    write_out(c, stream, u64::MAX, resume)
}

/// Moves the file back over what was read ahead, if it can seek.
fn give_back_input(c: &mut Call<'_>, stream: StreamId, resume: &Resume) -> Result<(), Failure> {
    let ahead = stream_state(c, stream).unread().len() as i64;
    match if ahead == 0 { Ok(0) } else { seek_backing(c, stream, SeekFrom::Current(-ahead), resume) } {
        Ok(_) => stream_state(c, stream).drop_input(),
        Err(Failure::Errno(Errno::SPIPE)) => {}
        Err(failure) => return Err(failure),
    }
    Ok(())
}

/// Does what `fflush` does: writes what is held, and gives back what was read ahead.
pub(super) fn synchronise(c: &mut Call<'_>, stream: StreamId, resume: &Resume) -> Result<(), Failure> {
    stream_state(c, stream).unsettled = Direction::Neither;
    flush_output(c, stream, resume)?;
    if let Backing::Memory(region) = stream_state(c, stream).backing {
        region.publish(c)?;
    }
    let state = stream_state(c, stream);
    // glibc sees no input to give back while the last byte that was read is one from `ungetc`.
    if state.altered > 0 && state.consumed == state.altered { Ok(()) } else { give_back_input(c, stream, resume) }
}

/// The same, but never steps aside.
pub(crate) fn flush_stream(c: &mut Call<'_>, stream: StreamId) -> Result<(), Failure> {
    synchronise(c, stream, &Resume::Never)
}

/// Applies `flush` to each of these streams whatever becomes of the others, and tells `rest` whether all succeeded.
pub(super) fn flush_each(
    c: &mut Call<'_>,
    mut streams: Vec<StreamId>,
    flush: fn(&mut Call<'_>, StreamId, &Resume) -> Result<(), Failure>,
    mut has_failed: bool,
    rest: impl FnOnce(&mut Call<'_>, bool) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    while let Some(&stream) = streams.first() {
        let (later_streams, later_rest) = (streams.clone(), rest.clone());
        let flushed =
            flush(c, stream, &Resume::with(move |c| flush_each(c, later_streams, flush, has_failed, later_rest)));
        has_failed |= tolerate(c, flushed)?.is_none();
        streams.remove(0);
    }
    rest(c, !has_failed)
}

/// Does what `exit` does to the streams, and goes on with `rest`.
pub(crate) fn flush_at_exit(
    c: &mut Call<'_>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    for state in &mut c.state.get_mut::<Streams>().all {
        if !state.postponed.is_empty() {
            // The program's array has never held these bytes.
            state.lent = None;
            state.output.append(&mut state.postponed);
        }
    }
    let streams = c.state.get::<Streams>().those(|state| match state.backing {
        Backing::Memory(region) if region.is_growing() => false,
        _ => !state.output.is_empty() || !state.unread().is_empty(),
    });
    flush_each(c, streams, synchronise, false, |c, _| rest(c))
}

/// Writes out every stream that has a descriptor, unless the process ended without the chance. It needs no program.
pub(crate) fn flush_streams(state: &mut State) {
    if state.get::<SuddenEnd>().0 {
        return;
    }
    let mut held = Vec::new();
    for stream in state.get_mut::<Streams>().all.iter_mut().rev() {
        if let Backing::Descriptor(number) = stream.backing {
            held.push((number, [&mut stream.output, &mut stream.postponed].map(std::mem::take).concat()));
        }
    }
    for (number, output) in held {
        if let Ok(mut file) = state.get::<Descriptors>().get(number) {
            // Nobody is left to hear of a failure.
            let _ = file.write(&output, START);
        }
    }
}
