//! What lies behind a stream's buffer: a descriptor, or memory of the program.

use std::io::SeekFrom;

use llvet_machine::Pointer;

use super::{StreamId, stream_state};
use crate::call::{Call, Errno, Failure};
use crate::libc::heap::realloc;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags, seek_target};
use crate::linux::fs::io::{read_descriptor, write_descriptor};

#[derive(Clone, Copy)]
pub(super) enum Backing {
    Closed,
    Descriptor(i32),
    Memory(Region),
}

/// A file in the program's memory.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) start: Pointer,
    pub(super) capacity: u64,
    pub(super) length: u64,
    pub(super) position: u64,
    pub(super) owner: Owner,
}

/// Whose memory a [`Region`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// The program gave it to `fmemopen`.
    Program,
    /// `fmemopen` made it, and `fclose` frees it.
    Stream,
    /// `open_memstream` grows it, and tells the program through these two variables.
    Growing { start: Pointer, size: Pointer },
}

impl Backing {
    pub(super) fn publishes_on_flush(&self) -> bool {
        matches!(self, Self::Memory(Region { owner: Owner::Growing { .. }, .. }))
    }

    pub(super) fn block(&self) -> Option<Pointer> {
        if let Self::Memory(region) = self { Some(region.start) } else { None }
    }
}

/// Gives the number of bytes written, which is short if a region fills up.
pub(super) fn write_backing(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<usize, Failure> {
    let mut region = match stream_state(c, stream).backing {
        Backing::Closed => return Err(Errno::BADF.into()),
        Backing::Descriptor(number) => return write_descriptor(c, number, bytes).map(|()| bytes.len()),
        Backing::Memory(region) => region,
    };
    let appends = stream_state(c, stream).access.has(OpenFlags::APPEND);
    let from = if appends { region.length } else { region.position };
    let wanted = from + bytes.len() as u64;
    let is_growing = matches!(region.owner, Owner::Growing { .. });
    let needs_nul = is_growing || bytes.last() != Some(&0);
    if let Owner::Growing { start, size } = region.owner {
        if wanted >= region.capacity {
            region.capacity = wanted.saturating_mul(2);
            region.start = realloc(c, region.start, region.capacity)?;
        }
        c.zero(region.start.offset(region.length), region.position.saturating_sub(region.length))?;
        c.store_pointer(start, region.start)?;
        c.store_long(size, wanted as i64)?;
    } else if wanted > region.capacity && region.position + u64::from(needs_nul) >= region.capacity {
        return Err(Errno::NOSPC.into());
    }
    let end = wanted.min(region.capacity);
    let count = (end - from) as usize;
    c.write_bytes(region.start.offset(from), &bytes[..count])?;
    if end > region.length || is_growing && end == region.length {
        region.length = end;
        if needs_nul && (end < region.capacity || !appends) {
            c.guest.write(region.start.offset(end.min(region.capacity - 1)), &[0])?;
        }
    }
    region.position = end;
    stream_state(c, stream).backing = Backing::Memory(region);
    Ok(count)
}

pub(super) fn read_backing(c: &mut Call<'_>, stream: StreamId, limit: u64) -> Result<Vec<u8>, Failure> {
    match &mut stream_state(c, stream).backing {
        Backing::Closed => Err(Errno::BADF.into()),
        &mut Backing::Descriptor(number) => match read_descriptor(c, number, limit) {
            Err(Errno::AGAIN) if !c.state.get::<Descriptors>().get(number)?.flags.has(OpenFlags::NON_BLOCKING) => {
                Err(c.unsupported(format_args!("that must wait for a pipe (`read` can)")).into())
            }
            bytes => Ok(bytes?),
        },
        Backing::Memory(region) => {
            // Reading ahead must not inspect bytes that the program never asks for.
            let (next, left) = (region.start.offset(region.position), region.length.saturating_sub(region.position));
            let count = (c.guest.peek(next, limit.min(left)).len() as u64).max(1).min(left);
            seek_backing(c, stream, SeekFrom::Current(count as i64))?;
            Ok(c.outgoing_bytes(next, count)?)
        }
    }
}

pub(super) fn seek_backing(c: &mut Call<'_>, stream: StreamId, to: SeekFrom) -> Result<u64, Errno> {
    match &mut stream_state(c, stream).backing {
        Backing::Closed => Err(Errno::BADF),
        &mut Backing::Descriptor(number) => c.state.get::<Descriptors>().get(number)?.seek(to),
        Backing::Memory(region) => {
            let target = seek_target(to, region.position, region.length)?;
            if target > region.capacity && !matches!(region.owner, Owner::Growing { .. }) {
                return Err(Errno::INVAL);
            }
            region.position = target;
            Ok(target)
        }
    }
}
