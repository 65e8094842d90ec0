//! `mmap` and its kin. A mapping is one object, which lives until the last of its pages is unmapped.

use std::collections::BTreeMap;
use std::io::SeekFrom;

use llvet_machine::{Family, Pointer};

use super::fs::descriptor::{Descriptors, seek_from};
use super::fs::io::{descriptor_argument, read_descriptor};
use super::process::PAGE_SIZE;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

/// The live mappings, by address.
#[derive(Default)]
pub(crate) struct Mappings(BTreeMap<u64, Mapping>);

#[derive(Clone, Copy)]
struct Mapping {
    start: Pointer,
    size: u64,
    /// How much of it has not been unmapped.
    mapped: u64,
}

impl Mappings {
    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.0.values().map(|mapping| mapping.start)
    }

    fn containing(&mut self, pointer: Pointer) -> Option<&mut Mapping> {
        let (_, mapping) = self.0.range_mut(..=pointer.address).next_back()?;
        (pointer.address - mapping.start.address < mapping.size).then_some(mapping)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("mmap mmap64", sig!(fn(Ptr, Size, Int, Int, Int, Long) -> Ptr), |c| give_mapping(c, mmap)),
    on_linux64("mremap", sig!(fn(Ptr, Size, Size, Int, ...) -> Ptr), |c| give_mapping(c, mremap)),
    on_linux64("munmap", sig!(fn(Ptr, Size) -> Int), |c| {
        let (start, size) = (c.pointer(0)?, pages(c.size(1)?)?);
        unmap(c, start, size)?;
        c.give(0)
    }),
    on_linux64("madvise", sig!(fn(Ptr, Size, Int) -> Int), |c| {
        const DONT_NEED: i32 = 4;
        let (start, size, advice) = (c.pointer(0)?, c.size(1)?, c.int(2)?);
        c.zero(start, if advice == DONT_NEED { size } else { 0 })?;
        c.give(0)
    }),
    on_linux64("mprotect posix_madvise msync", sig!(fn(Ptr, Size, Int) -> Int), |c| c.give(0)),
    on_linux64("mlock munlock", sig!(fn(Ptr, Size) -> Int), |c| c.give(0)),
];

/// A failure is `MAP_FAILED`, not null.
fn give_mapping(c: &mut Call<'_>, make: fn(&mut Call<'_>) -> Result<Pointer, Failure>) -> LibraryResult {
    match make(c) {
        Err(Failure::Errno(errno)) => c.set_errno(errno).map_err(Failure::from).and_then(|()| c.give(-1)),
        start => c.give(start?),
    }
}

fn pages(size: u64) -> Result<u64, Errno> {
    if size == 0 { Err(Errno::INVAL) } else { size.checked_next_multiple_of(PAGE_SIZE).ok_or(Errno::NOMEM) }
}

fn map(c: &mut Call<'_>, size: u64) -> Result<Pointer, Failure> {
    let start = c.guest.allocate(Family::Mapping, size, PAGE_SIZE, true)?.ok_or(Errno::NOMEM)?;
    c.state.get_mut::<Mappings>().0.insert(start.address, Mapping { start, size, mapped: size });
    Ok(start)
}

fn unmap(c: &mut Call<'_>, start: Pointer, size: u64) -> Result<(), Failure> {
    if !start.address.is_multiple_of(PAGE_SIZE) {
        return Err(Errno::INVAL.into());
    }
    // Unmapping what is not mapped does nothing.
    let Some(mapping) = c.state.get_mut::<Mappings>().containing(start) else { return Ok(()) };
    mapping.mapped = mapping.mapped.saturating_sub(size);
    if let Mapping { start, mapped: 0, .. } = *mapping {
        c.state.get_mut::<Mappings>().0.remove(&start.address);
        c.guest.free(Family::Mapping, start, None)?;
    }
    Ok(())
}

fn mmap(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const WRITABLE: i32 = 2;
    const SHARED: i32 = 1;
    const FIXED: i32 = 0x10;
    const ANONYMOUS: i32 = 0x20;
    let (wanted, size, protection, flags) = (c.pointer(0)?, pages(c.size(1)?)?, c.int(2)?, c.int(3)?);
    if flags & FIXED != 0 {
        let mapping = c.state.get_mut::<Mappings>().containing(wanted).filter(|_| flags & ANONYMOUS != 0).copied();
        let Some(Mapping { start, .. }) = mapping else {
            return Err(c.unsupported(format_args!("at a fixed address")).into());
        };
        let part = start.offset(wanted.address - start.address);
        return Ok(c.zero(part, size).map(|()| part)?);
    } else if flags & ANONYMOUS != 0 {
        return map(c, size);
    } else if flags & SHARED != 0 && protection & WRITABLE != 0 {
        return Err(c.unsupported(format_args!("of a file, shared and writable")).into());
    }
    let (number, offset) = (descriptor_argument(c, 4)?, seek_from(c.integer(5)?, 0)?);
    let position = c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?;
    c.state.get::<Descriptors>().get(number)?.seek(offset)?;
    let bytes = read_descriptor(c, number, size);
    c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Start(position))?;
    let (bytes, start) = (bytes?, map(c, size)?);
    c.write_bytes(start, &bytes)?;
    Ok(start)
}

fn mremap(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const MAY_MOVE: i32 = 1;
    let (old, old_size, size, flags) = (c.pointer(0)?, pages(c.size(1)?)?, pages(c.size(2)?)?, c.int(3)?);
    if size <= old_size {
        return unmap(c, old.offset(size), old_size - size).map(|()| old);
    } else if flags != MAY_MOVE {
        return Err(Errno::NOMEM.into());
    }
    let new = map(c, size)?;
    c.guest.copy(new, old, old_size)?;
    unmap(c, old, old_size).map(|()| new)
}
