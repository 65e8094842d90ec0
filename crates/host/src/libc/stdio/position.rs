//! A stream's position: `fseek`, `ftell` and their kin.

use std::io::SeekFrom;

use super::backing::{Backing, seek_backing};
use super::output::flush_output;
use super::suspend::Resume;
use super::{AT_END, Direction, StreamId, set_stream_flags, stream_argument, stream_state, tolerate, transferring};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, on_unix, portable, sig};
use crate::linux::fs::descriptor::{OpenFlags, seek_from};

pub(super) const FUNCTIONS: Table = &transferring([
    portable("fseek fseeko64", sig!(fn(Ptr, Long, Int) -> Int), fseek),
    on_unix("fseeko", sig!(fn(Ptr, FileOffset, Int) -> Int), fseek),
    portable("ftell ftello64", sig!(fn(Ptr) -> Long), ftell),
    on_unix("ftello", sig!(fn(Ptr) -> FileOffset), ftell),
    portable("rewind", sig!(fn(Ptr)), |c| {
        let stream = stream_argument(c, 0)?;
        let moved = seek(c, stream, SeekFrom::Start(0), &Resume::Restart);
        tolerate(c, moved)?;
        set_stream_flags(c, stream, |_| 0)?;
        c.give(())
    }),
    on_linux64("fgetpos fgetpos64", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (stream, record) = (stream_argument(c, 0)?, c.pointer(1)?);
        let position = position(c, stream, &Resume::Restart)?;
        c.store_long(record, position)?;
        c.give(0)
    }),
    on_linux64("fsetpos fsetpos64", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (stream, record) = (stream_argument(c, 0)?, c.pointer(1)?);
        let to = SeekFrom::Start(c.load_long(record)? as u64);
        seek(c, stream, to, &Resume::Restart)?;
        c.give(0)
    }),
]);

fn fseek(c: &mut Call<'_>) -> LibraryResult {
    let (stream, offset, whence) = (stream_argument(c, 0)?, c.integer(1)?, c.int(2)?);
    // A negative position fails only after the flush.
    let to = if whence == 0 { SeekFrom::Start(offset as u64) } else { seek_from(offset, whence)? };
    seek(c, stream, to, &Resume::Restart)?;
    c.give(0)
}

fn ftell(c: &mut Call<'_>) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    let position = position(c, stream, &Resume::Restart)?;
    c.give(position)
}

fn position(c: &mut Call<'_>, stream: StreamId, resume: &Resume) -> Result<i64, Failure> {
    let state = stream_state(c, stream);
    if let Backing::Memory(region) = state.backing
        && region.is_growing()
    {
        return Ok(((region.position + state.output.len() as u64) / region.unit()) as i64);
    }
    let (held, ahead) = (state.output.len() as i64, state.unread().len() as i64);
    let appends = held > 0 && state.access.has(OpenFlags::APPEND);
    let position = seek_backing(c, stream, if appends { SeekFrom::End(0) } else { SeekFrom::Current(0) }, resume)?;
    Ok(Some((position as i64).saturating_add(held - ahead)).filter(|&position| position >= 0).ok_or(Errno::INVAL)?)
}

fn seek(c: &mut Call<'_>, stream: StreamId, mut to: SeekFrom, resume: &Resume) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    if state.is_placed_ahead && !state.output.is_empty() && matches!(to, SeekFrom::Current(_)) {
        return Err(c
            .unsupported(format_args!("from the current place in memory or a cookie, after a seek and output"))
            .into());
    }
    state.unsettled = Direction::Neither;
    flush_output(c, stream, resume)?;
    let state = stream_state(c, stream);
    state.direction = Direction::Reading;
    match &mut to {
        SeekFrom::Start(position) if i64::try_from(*position).is_err() => return Err(Errno::INVAL.into()),
        SeekFrom::Current(offset) => *offset = offset.saturating_sub(state.unread().len() as i64),
        _ => {}
    }
    seek_backing(c, stream, to, resume)?;
    let state = stream_state(c, stream);
    state.drop_input();
    state.is_placed_ahead =
        matches!((state.backing, to), (Backing::Memory(_) | Backing::Cookie(_), SeekFrom::Start(1..)))
            && state.access.can_read();
    Ok(set_stream_flags(c, stream, |flags| flags & !AT_END)?)
}

/// Does what `ftell` does, but never steps aside.
pub(crate) fn stream_position(c: &mut Call<'_>, stream: StreamId) -> Result<i64, Failure> {
    position(c, stream, &Resume::Never)
}

/// Does what `fseek` does, but never steps aside.
pub(crate) fn seek_stream(c: &mut Call<'_>, stream: StreamId, to: SeekFrom) -> Result<(), Failure> {
    seek(c, stream, to, &Resume::Never)
}
