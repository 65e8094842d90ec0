//! Reading through a stream's buffer.
//!
//! Whatever reads more may [restart](Resume::Restart) the running function. So a function looks ahead as far as it
//! needs, and only then consumes.

use llvet_semantics::Rule;

use super::backing::read_backing;
use super::buffer::{show_input, touch_lent_buffer};
use super::orientation::{Orientation, orient};
use super::output::flush_output;
use super::suspend::Resume;
use super::{AT_END, Buffering, Direction, StreamId, note_failure, set_stream_flags, stream_state, tolerate};
use crate::call::{Call, Errno, Failure};

/// The most that is asked of the backing at once.
const MAX_PORTION: u64 = 1 << 20;
/// An endless device must not exhaust the host's memory.
const MAX_AHEAD: usize = 1 << 30;

/// How an attempt to read more ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filled {
    More,
    End,
    /// The stream's error flag and `errno` are set.
    Failed(Errno),
}

/// Starts a function that reads.
#[inline]
pub(super) fn begin_input(c: &mut Call<'_>, stream: StreamId, orientation: Orientation) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    if state.unsettled == Direction::Reading && state.orientation == Some(orientation) && state.lent.is_none() {
        return Ok(());
    }
    orient(c, stream, orientation)?;
    let state = stream_state(c, stream);
    if !state.access.can_read() {
        return Ok(());
    }
    // A socket or a terminal has no position to lose, so there only output that is still held matters.
    let (backing, holds_output) = (state.backing, !state.output.is_empty());
    if std::mem::replace(&mut state.unsettled, Direction::Reading) == Direction::Writing
        && (holds_output || backing.can_seek(c))
    {
        let why = format_args!("`{}` reads straight after output, with no `fflush` or `fseek` between", c.name());
        c.guest.undefined(Rule::LibraryContract, why)?;
    }
    Ok(touch_lent_buffer(c, stream)?)
}

/// Adds to the unread bytes. The caller lacks `wanted` of them.
pub(super) fn fill(c: &mut Call<'_>, stream: StreamId, wanted: u64) -> Result<Filled, Failure> {
    let read = read_more(c, stream, wanted);
    let bytes = match note_failure(c, stream, read) {
        Err(Failure::Errno(errno)) => return Ok(c.set_errno(errno).map(|()| Filled::Failed(errno))?),
        bytes => bytes?,
    };
    if bytes.is_empty() {
        stream_state(c, stream).unsettled = Direction::Neither;
        set_stream_flags(c, stream, |flags| flags | AT_END)?;
        return Ok(Filled::End);
    }
    show_input(c, stream, &bytes)?;
    let state = stream_state(c, stream);
    if state.unread().is_empty() {
        state.drop_input();
        state.input = bytes;
    } else {
        state.input.drain(..state.consumed);
        (state.altered, state.consumed) = (state.altered.saturating_sub(state.consumed), 0);
        state.input.extend(bytes);
    }
    Ok(Filled::More)
}

fn read_more(c: &mut Call<'_>, stream: StreamId, wanted: u64) -> Result<Vec<u8>, Failure> {
    c.guest.outside_effect()?;
    let state = stream_state(c, stream);
    if !state.access.can_read() {
        let flushed = flush_output(c, stream, &Resume::Restart);
        return flushed.and(Err(Errno::BADF.into()));
    } else if state.flags & AT_END != 0 {
        return Ok(Vec::new());
    } else if state.unread().len() > MAX_AHEAD {
        return Err(c.unsupported(format_args!("of more than 1 GiB at once")).into());
    }
    state.direction = Direction::Reading;
    let block = if state.buffering == Buffering::None { 1 } else { state.capacity as u64 };
    let may_prompt = stream == StreamId::STDIN || state.buffering != Buffering::Full;
    flush_output(c, stream, &Resume::Restart)?;
    // A prompt shows before the program waits for its answer.
    if may_prompt && stream_state(c, StreamId::STDOUT).buffering == Buffering::Line {
        let flushed = flush_output(c, StreamId::STDOUT, &Resume::Restart);
        tolerate(c, flushed)?;
    }
    read_backing(c, stream, (wanted.min(MAX_PORTION) / block).max(1) * block)
}

/// Reads until the unread bytes hold `limit` of them or `delimiter`. Gives how many the caller is to take, and why
/// there are no more if they fall short.
pub(super) fn look_ahead(
    c: &mut Call<'_>,
    stream: StreamId,
    limit: u64,
    delimiter: Option<u8>,
) -> Result<(usize, Filled), Failure> {
    begin_input(c, stream, Orientation::Narrow)?;
    let mut searched = 0;
    loop {
        let unread = stream_state(c, stream).unread();
        let count = limit.min(unread.len() as u64) as usize;
        let found = delimiter.and_then(|delimiter| unread[searched..count].iter().position(|&byte| byte == delimiter));
        if let Some(index) = found {
            return Ok((searched + index + 1, Filled::More));
        } else if count as u64 == limit {
            return Ok((count, Filled::More));
        }
        searched = count;
        match fill(c, stream, if delimiter.is_some() { 1 } else { limit - count as u64 })? {
            Filled::More => {}
            short => return Ok((count, short)),
        }
    }
}

/// Consumes bytes that have been looked at.
pub(super) fn take(c: &mut Call<'_>, stream: StreamId, count: usize) -> Vec<u8> {
    let state = stream_state(c, stream);
    let bytes = state.unread()[..count].to_vec();
    state.consumed += count;
    bytes
}

/// The unread byte at `index`, all before which have been looked at. `None` is the end of the file or an error.
#[inline]
pub(super) fn byte_at(c: &mut Call<'_>, stream: StreamId, index: usize) -> Result<Option<u8>, Failure> {
    if index >= stream_state(c, stream).unread().len() {
        fill(c, stream, 1)?;
    }
    Ok(stream_state(c, stream).unread().get(index).copied())
}

/// Does what `getc` does; `None` is the end of the file or an error. To wait for a pipe it starts the running function
/// again, so that must have had no effect yet.
#[inline]
pub(crate) fn read_stream_byte(c: &mut Call<'_>, stream: StreamId) -> Result<Option<u8>, Failure> {
    begin_input(c, stream, Orientation::Narrow)?;
    let byte = byte_at(c, stream, 0)?;
    stream_state(c, stream).consumed += usize::from(byte.is_some());
    Ok(byte)
}

/// Does what `ungetc` does.
pub(crate) fn unread_stream_byte(c: &mut Call<'_>, stream: StreamId, byte: u8) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    match state.consumed.checked_sub(1) {
        Some(previous) => {
            if std::mem::replace(&mut state.input[previous], byte) != byte {
                state.altered = state.altered.max(state.consumed);
            }
            state.consumed = previous;
        }
        None => {
            state.input.insert(0, byte);
            state.altered += 1;
        }
    }
    state.direction = Direction::Reading;
    Ok(set_stream_flags(c, stream, |flags| flags & !AT_END)?)
}
