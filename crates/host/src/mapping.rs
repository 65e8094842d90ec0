//! `mmap` and its kin. A mapping is one object, which lives until the last of its pages is unmapped.

use std::collections::BTreeMap;
use std::io::SeekFrom;

use llvet_machine::{Family, Pointer};

use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::fs::descriptor::seek_from;
use crate::heap::PAGE_SIZE;
use crate::table::Table;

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
    ("mmap mmap64", |c| give_mapping(c, mmap)),
    ("mremap", |c| give_mapping(c, mremap)),
    ("munmap", |c| {
        let (start, size) = (c.pointer(0)?, pages(c.size(1)?)?);
        unmap(c, start, size)?;
        c.give(0)
    }),
    ("madvise", |c| {
        const DONT_NEED: i32 = 4;
        let (start, size, advice) = (c.pointer(0)?, c.size(1)?, c.int(2)?);
        c.zero(start, if advice == DONT_NEED { size } else { 0 })?;
        c.give(0)
    }),
    ("mprotect posix_madvise msync mlock munlock", |c| c.give(0)),
];

/// A failure is `MAP_FAILED`, not null.
fn give_mapping(c: &mut Call<'_>, make: fn(&mut Call<'_>) -> Result<Pointer, Failure>) -> Outcome {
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
    c.system.mappings.0.insert(start.address, Mapping { start, size, mapped: size });
    Ok(start)
}

fn unmap(c: &mut Call<'_>, start: Pointer, size: u64) -> Result<(), Failure> {
    if !start.address.is_multiple_of(PAGE_SIZE) {
        return Err(Errno::INVAL.into());
    }
    // Unmapping what is not mapped does nothing.
    let Some(mapping) = c.system.mappings.containing(start) else { return Ok(()) };
    mapping.mapped = mapping.mapped.saturating_sub(size);
    if let Mapping { start, mapped: 0, .. } = *mapping {
        c.system.mappings.0.remove(&start.address);
        c.guest.free(Family::Mapping, start, None)?;
    }
    Ok(())
}

fn mmap(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const WRITABLE: i32 = 2;
    const SHARED: i32 = 1;
    const FIXED: i32 = 0x10;
    const ANONYMOUS: i32 = 0x20;
    c.require_linux()?;
    let (wanted, size, protection, flags) = (c.pointer(0)?, pages(c.size(1)?)?, c.int(2)?, c.int(3)?);
    if flags & FIXED != 0 {
        let mapping = c.system.mappings.containing(wanted).filter(|_| flags & ANONYMOUS != 0).copied();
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
    let (number, offset) = (c.descriptor(4)?, seek_from(c.integer(5)?, 0)?);
    let position = c.system.descriptors.get(number)?.seek(SeekFrom::Current(0))?;
    c.system.descriptors.get(number)?.seek(offset)?;
    let bytes = c.read_descriptor(number, size);
    c.system.descriptors.get(number)?.seek(SeekFrom::Start(position))?;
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
