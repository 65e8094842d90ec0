//! Files in the program's memory: `fmemopen`, `open_memstream` and `open_wmemstream`.

use std::io::SeekFrom;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::backing::Backing;
use super::file::{give_stream, mode};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::encoding::UNIT;
use crate::libc::heap::{allocate, realloc, release, resize};
use crate::linux::fs::descriptor::{OpenFlags, seek_target};

pub(super) const FUNCTIONS: Table = &[
    on_linux64("fmemopen", sig!(fn(Ptr, Size, Ptr) -> Ptr), fmemopen),
    on_linux64("open_memstream", sig!(fn(Ptr, Ptr) -> Ptr), |c| open_growing(c, 1)),
    on_linux64("open_wmemstream", sig!(fn(Ptr, Ptr) -> Ptr), |c| open_growing(c, UNIT)),
];

/// The sizes and the position count bytes.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) start: Pointer,
    capacity: u64,
    length: u64,
    pub(super) position: u64,
    owner: Owner,
}

/// Whose memory a [`Region`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// The program gave it to `fmemopen`.
    Program,
    /// `fmemopen` made it, and `fclose` frees it.
    Stream,
    /// It grows, and a flush tells the program through two variables. The program counts in characters of `unit` bytes.
    Growing { start: Pointer, size: Pointer, unit: u64 },
}

fn fmemopen(c: &mut Call<'_>) -> LibraryResult {
    let (mut start, capacity, access) = (c.pointer(0)?, c.size(1)?, mode(c, 2)?);
    let owner = if start.is_null() { Owner::Stream } else { Owner::Program };
    if owner == Owner::Stream {
        start = allocate(c, capacity)?;
        c.zero(start, capacity)?;
    }
    let (length, position) = if access.has(OpenFlags::APPEND) {
        let length = c.text_within(start, capacity)?.len() as u64;
        (length, length)
    } else if access.has(OpenFlags::TRUNCATE) {
        c.zero(start, capacity.min(access.can_read().into()))?;
        (0, 0)
    } else {
        (capacity, 0)
    };
    give_stream(c, Backing::Memory(Region { start, capacity, length, position, owner }), access)
}

fn open_growing(c: &mut Call<'_>, unit: u64) -> LibraryResult {
    let (owner, capacity) = (Owner::Growing { start: c.pointer(0)?, size: c.pointer(1)?, unit }, 64);
    let region = Region { start: allocate(c, capacity)?, capacity, length: 0, position: 0, owner };
    c.zero(region.start, capacity)?;
    give_stream(c, Backing::Memory(region), OpenFlags(OpenFlags::WRITE))
}

impl Region {
    /// The size of the characters that positions count.
    pub(super) fn unit(&self) -> u64 {
        if let Owner::Growing { unit, .. } = self.owner { unit } else { 1 }
    }

    pub(super) fn is_growing(&self) -> bool {
        matches!(self.owner, Owner::Growing { .. })
    }

    pub(super) fn is_wide(&self) -> bool {
        self.unit() > 1
    }

    pub(super) fn has_room_for(&self, count: usize) -> bool {
        self.length + count as u64 <= self.capacity
    }

    /// Gives the count, which is short if the region fills up.
    pub(super) fn write(&mut self, c: &mut Call<'_>, bytes: &[u8], appends: bool) -> Result<usize, Failure> {
        let from = if appends { self.length } else { self.position };
        let wanted = from + bytes.len() as u64;
        if self.is_growing() {
            self.make_room(c, wanted)?;
            c.write_bytes(self.start.offset(from), bytes)?;
            self.position = wanted;
            return Ok(bytes.len());
        }
        let needs_nul = bytes.last() != Some(&0);
        if wanted > self.capacity && self.position + u64::from(needs_nul) >= self.capacity {
            return Err(Errno::NOSPC.into());
        }
        let end = wanted.min(self.capacity);
        let count = (end - from) as usize;
        c.write_bytes(self.start.offset(from), &bytes[..count])?;
        if end > self.length {
            self.length = end;
            if needs_nul && (end < self.capacity || !appends) {
                c.guest.write(self.start.offset(end.min(self.capacity - 1)), &[0])?;
            }
        }
        self.position = end;
        Ok(count)
    }

    /// Grows a region so that it has `size` bytes and a null character. What has not been written is zero.
    fn make_room(&mut self, c: &mut Call<'_>, size: u64) -> Result<(), Failure> {
        let needed = size.saturating_add(self.unit());
        if needed > self.capacity {
            let capacity = needed.max(self.capacity.saturating_mul(2));
            self.start = resize(c, self.start, capacity)?;
            c.zero(self.start.offset(self.capacity), capacity - self.capacity)?;
            self.capacity = capacity;
        }
        Ok(())
    }

    pub(super) fn read(&mut self, c: &mut Call<'_>, limit: u64) -> Result<Vec<u8>, Failure> {
        // Reading ahead must not inspect bytes that the program never asks for.
        let (next, left) = (self.start.offset(self.position), self.length.saturating_sub(self.position));
        let count = (c.guest.peek(next, limit.min(left)).len() as u64).max(1).min(left);
        self.position += count;
        Ok(c.outgoing_bytes(next, count)?)
    }

    pub(super) fn seek(&mut self, c: &mut Call<'_>, to: SeekFrom) -> Result<u64, Failure> {
        let (unit, is_growing) = (self.unit(), self.is_growing());
        // The end of a growing region is the last place, other than its start, from which it has been moved.
        if is_growing && self.position > 0 {
            self.length = self.position;
        }
        let target = seek_target(to, self.position / unit, self.length / unit)?;
        if is_growing {
            self.make_room(c, target.saturating_mul(unit))?;
        } else if target > self.capacity {
            return Err(Errno::INVAL.into());
        }
        self.position = target * unit;
        Ok(target)
    }

    /// Tells the program where a growing region is, and its position.
    pub(super) fn publish(&self, c: &mut Call<'_>) -> Result<(), Stop> {
        let Owner::Growing { start, size, unit } = self.owner else { return Ok(()) };
        c.store_pointer(start, self.start)?;
        c.store_long(size, (self.position / unit) as i64)
    }

    pub(super) fn close(mut self, c: &mut Call<'_>) -> Result<(), Failure> {
        match self.owner {
            Owner::Program => {}
            Owner::Stream => release(c, self.start)?,
            Owner::Growing { unit, .. } => {
                self.start = realloc(c, self.start, self.position + unit)?;
                c.zero(self.start.offset(self.position), unit)?;
                self.publish(c)?;
            }
        }
        Ok(())
    }
}
