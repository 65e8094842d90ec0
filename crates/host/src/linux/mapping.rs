//! `mmap` and its kin. A mapping is one object, which lives until the last of its pages is unmapped.

use std::io::SeekFrom;
use std::ops::RangeInclusive;

use llvet_machine::{Family, Pointer};

use super::fs::FileType;
use super::fs::descriptor::{Descriptors, descriptor_metadata, seek_from};
use super::fs::io::{descriptor_argument, read_descriptor};
use super::fs::mapped::{Mapping, Mappings, Source};
use super::process::PAGE_SIZE;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

const WRITABLE: i32 = 2;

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
        /// Those from `MADV_NORMAL` to `MADV_WILLNEED`, `MADV_FREE`, and those about `fork`, merging, huge pages and dumps.
        const HARMLESS: [RangeInclusive<i32>; 3] = [0..=3, 8..=8, 10..=21];
        let (start, size, advice) = (c.pointer(0)?, c.size(1)?, c.int(2)?);
        match (advice, source_at(c, start)) {
            _ if !start.address.is_multiple_of(PAGE_SIZE) => return Err(Errno::INVAL.into()),
            _ if size == 0 || HARMLESS.iter().any(|range| range.contains(&advice)) => {}
            (DONT_NEED, None) => c.zero(start, size)?,
            (DONT_NEED, Some(Source::Zeros)) => c.zero(start, pages(size)?)?,
            (DONT_NEED, Some(Source::SharedZeros | Source::SharedFile { .. })) => {}
            _ => return Err(c.unsupported(format_args!("with advice {advice} for this memory")).into()),
        }
        c.give(0)
    }),
    on_linux64("mprotect", sig!(fn(Ptr, Size, Int) -> Int), |c| {
        let (start, protection) = (c.pointer(0)?, c.int(2)?);
        if protection & WRITABLE != 0 && matches!(source_at(c, start), Some(Source::SharedFile { .. })) {
            return Err(refuse_shared_writing(c));
        }
        c.give(0)
    }),
    on_linux64("posix_madvise msync", sig!(fn(Ptr, Size, Int) -> Int), |c| c.give(0)),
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

fn source_at(c: &mut Call<'_>, pointer: Pointer) -> Option<Source> {
    c.state.get_mut::<Mappings>().containing(pointer).map(|mapping| mapping.source)
}

fn refuse_shared_writing(c: &mut Call<'_>) -> Failure {
    c.unsupported(format_args!("of a file, shared and writable")).into()
}

fn map(c: &mut Call<'_>, size: u64, source: Source) -> Result<Pointer, Failure> {
    let start = c.guest.allocate(Family::Mapping, size, PAGE_SIZE, true)?.ok_or(Errno::NOMEM)?;
    c.state.get_mut::<Mappings>().0.insert(start.address, Mapping { start, size, mapped: size, source });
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
    const SHARED: i32 = 1;
    const FIXED: i32 = 0x10;
    const ANONYMOUS: i32 = 0x20;
    let (wanted, size, protection, flags) = (c.pointer(0)?, pages(c.size(1)?)?, c.int(2)?, c.int(3)?);
    if flags & FIXED != 0 {
        let mapping = c.state.get_mut::<Mappings>().containing(wanted).filter(|_| flags & ANONYMOUS != 0).copied();
        let Some(Mapping { start, source: Source::Zeros, .. }) = mapping else {
            return Err(c.unsupported(format_args!("at a fixed address")).into());
        };
        let part = start.offset(wanted.address - start.address);
        return Ok(c.zero(part, size).map(|()| part)?);
    } else if flags & ANONYMOUS != 0 {
        return map(c, size, if flags & SHARED == 0 { Source::Zeros } else { Source::SharedZeros });
    } else if flags & SHARED != 0 && protection & WRITABLE != 0 {
        return Err(refuse_shared_writing(c));
    }
    let (number, offset) = (descriptor_argument(c, 4)?, c.integer(5)?);
    let file = descriptor_metadata(c, number)?;
    if !(offset as u64).is_multiple_of(PAGE_SIZE) {
        return Err(Errno::INVAL.into());
    } else if !c.state.get::<Descriptors>().get(number)?.flags.can_read() {
        return Err(Errno::ACCES.into());
    }
    let source = match file.file_type {
        FileType::Pipe | FileType::Directory => return Err(Errno::NODEV.into()),
        FileType::Regular if flags & SHARED != 0 => Source::SharedFile { file: file.identity(), offset: offset as u64 },
        _ => Source::PrivateFile,
    };
    let offset = seek_from(offset, 0)?;
    let position = c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?;
    c.state.get::<Descriptors>().get(number)?.seek(offset)?;
    let bytes = read_descriptor(c, number, size);
    c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Start(position))?;
    let (bytes, start) = (bytes?, map(c, size, source)?);
    c.write_bytes(start, &bytes)?;
    Ok(start)
}

fn mremap(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const MAY_MOVE: i32 = 1;
    let (old, old_size, size, flags) = (c.pointer(0)?, pages(c.size(1)?)?, pages(c.size(2)?)?, c.int(3)?);
    if flags & !MAY_MOVE != 0 {
        return Err(c.unsupported(format_args!("with flags {flags:#x}")).into());
    } else if size <= old_size {
        return unmap(c, old.offset(size), old_size - size).map(|()| old);
    } else if flags != MAY_MOVE {
        return Err(Errno::NOMEM.into());
    } else if source_at(c, old).is_some_and(|source| source != Source::Zeros) {
        return Err(c.unsupported(format_args!("that grows a file's mapping or a shared one")).into());
    }
    let new = map(c, size, Source::Zeros)?;
    c.guest.copy(new, old, old_size)?;
    unmap(c, old, old_size).map(|()| new)
}
