//! The functions that manage a descriptor, and the transfers that never wait, on which streams are built.

use std::cell::RefCell;
use std::io::SeekFrom;

use llvet_semantics::Stop;

use super::FileType;
use super::change::{Change, change_descriptor};
use super::descriptor::{Descriptors, OpenFile, OpenFlags, Resource, descriptor_metadata, seek_from};
use super::lock::release_on_closing;
use super::mapped::{show_size, show_write, store_changes};
use super::timer::Timers;
use super::waiting::{acknowledge, announce};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Targets, on_linux64, on_posix, on_unix, portable, sig};
use crate::linux::clock::real_time;
use crate::linux::entropy::Entropy;
use crate::linux::process::note_received;
use crate::linux::signal::{Handlers, break_pipe};

pub(crate) const FUNCTIONS: Table = &[
    on_unix("lseek lseek64", sig!(fn(Int, FileOffset, Int) -> FileOffset), |c| {
        let (number, offset, whence) = (descriptor_argument(c, 0)?, c.integer(1)?, c.int(2)?);
        let file = c.state.get::<Descriptors>().share(number)?;
        if (0..=4).contains(&whence) {
            // That it cannot seek at all is the first objection.
            file.borrow_mut().seek(SeekFrom::Current(0))?;
        }
        let to = seek_goal(c, number, offset, whence)?;
        let position = file.borrow_mut().seek(to)?;
        c.give(position)
    }),
    portable("close", sig!(fn(Int) -> Int), |c| {
        let number = descriptor_argument(c, 0)?;
        close_descriptor(c, number)?;
        c.give(0)
    }),
    on_posix("dup", sig!(fn(Int) -> Int), |c| {
        let (original, number) = (descriptor_argument(c, 0)?, c.state.get::<Descriptors>().first_free(0)?);
        c.state.get_mut::<Descriptors>().duplicate(original, number)?;
        c.give(number)
    }),
    on_posix("dup2", sig!(fn(Int, Int) -> Int), |c| {
        let number = dup2(c)?;
        c.give(number)
    }),
    on_linux64("dup3", sig!(fn(Int, Int, Int) -> Int), |c| {
        let flags = c.int(2)?;
        if flags & !OpenFlags::CLOSE_ON_EXEC != 0 || c.int(0)? == c.int(1)? {
            return Err(Errno::INVAL.into());
        }
        let number = dup2(c)?;
        c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = flags != 0;
        c.give(number)
    }),
    on_linux64("close_range", sig!(fn(Int, Int, Int) -> Int), |c| {
        const MARK_ONLY: i32 = 4;
        let (range, flags) = (descriptor_argument(c, 0)? as u32..=c.int(1)? as u32, c.int(2)?);
        if range.is_empty() {
            return Err(Errno::INVAL.into());
        } else if flags & !MARK_ONLY != 0 {
            return Err(c.unsupported(format_args!("with flags {flags:#x}")).into());
        }
        for (number, _) in c.state.get::<Descriptors>().numbers() {
            match flags {
                _ if !range.contains(&(number as u32)) => {}
                MARK_ONLY => c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = true,
                _ => close_descriptor(c, number)?,
            }
        }
        c.give(0)
    }),
    on_linux64("closefrom", sig!(fn(Int)), |c| {
        let first = descriptor_argument(c, 0)?;
        close_where(c, |number, _| number >= first);
        c.give(())
    }),
    on_linux64("ftruncate ftruncate64", sig!(fn(Int, Long) -> Int), |c| {
        let (number, size) = (descriptor_argument(c, 0)?, u64::try_from(c.integer(1)?).map_err(|_| Errno::INVAL)?);
        truncate_descriptor(c, number, size)?;
        c.give(0)
    }),
    on_linux64("posix_fallocate posix_fallocate64", sig!(fn(Int, Long, Long) -> ErrorNumber), |c| allocate(c, 1, 0)),
    on_linux64("fallocate fallocate64", sig!(fn(Int, Int, Long, Long) -> Int), |c| {
        let mode = c.int(1)?;
        allocate(c, 2, mode)
    }),
    on_linux64("fchmod", sig!(fn(Int, Int) -> Int), |c| {
        let (number, permissions) = (descriptor_argument(c, 0)?, c.int(1)?);
        change_descriptor(c, number, Change::Permissions(permissions as u32))
    }),
    on_linux64("fsync fdatasync", sig!(fn(Int) -> Int), |c| {
        let number = descriptor_argument(c, 0)?;
        c.state.get::<Descriptors>().get(number)?.require_contents()?;
        match &c.state.get::<Descriptors>().get(number)?.object {
            Resource::Host(file, _) => file.sync_all().map_err(Errno::from)?,
            Resource::Memory(_) | Resource::Directory(_) => {}
            _ => return Err(Errno::INVAL.into()),
        }
        c.give(0)
    }),
    // llvet holds back nothing that is written.
    on_linux64("sync", sig!(fn()), |c| c.give(())),
    on_linux64("syncfs", sig!(fn(Int) -> Int), |c| {
        let number = descriptor_argument(c, 0)?;
        descriptor_metadata(c, number)?;
        c.give(0)
    }),
    on_linux64("posix_fadvise posix_fadvise64", sig!(fn(Int, Long, Long, Int) -> ErrorNumber), |c| {
        let (number, length, advice) = (descriptor_argument(c, 0)?, c.long(2)?, c.int(3)?);
        match descriptor_metadata(c, number)?.file_type {
            FileType::Pipe => Err(Errno::SPIPE.into()),
            _ if length < 0 || !(0..=5).contains(&advice) => Err(Errno::INVAL.into()),
            _ => c.give(0),
        }
    }),
];

fn dup2(c: &mut Call<'_>) -> Result<i32, Failure> {
    let (original, number) = (descriptor_argument(c, 0)?, c.int(1)?);
    Ok(duplicate_descriptor(c, original, number)?)
}

/// Does what `dup2` does.
pub(crate) fn duplicate_descriptor(c: &mut Call<'_>, original: i32, number: i32) -> Result<i32, Errno> {
    if original != number && c.state.get::<Descriptors>().get(original).is_ok() {
        announce_closing(c, number);
    }
    c.state.get_mut::<Descriptors>().duplicate(original, number)
}

/// What the arguments of `lseek` mean. Files have no holes, but for the one that Linux puts at their end.
fn seek_goal(c: &mut Call<'_>, number: i32, offset: i64, whence: i32) -> Result<SeekFrom, Failure> {
    const DATA: i32 = 3;
    const HOLE: i32 = 4;
    if whence != DATA && whence != HOLE {
        return Ok(seek_from(offset, whence)?);
    }
    // Other systems number the two the other way round.
    c.require_target(Targets::Linux)?;
    let file = descriptor_metadata(c, number)?;
    if file.file_type != FileType::Regular {
        return Err(c.unsupported(format_args!("to data or a hole in what is no regular file")).into());
    }
    let offset = u64::try_from(offset).ok().filter(|&offset| offset < file.size).ok_or(Errno::NXIO)?;
    Ok(SeekFrom::Start(if whence == DATA { offset } else { file.size }))
}

/// Does what `ftruncate` does. Natively that takes no room, so it never finds the disk full.
pub(super) fn truncate_descriptor(c: &mut Call<'_>, number: i32, size: u64) -> Result<(), Failure> {
    match resize_descriptor(c, number, size) {
        Err(Failure::Errno(Errno::NOSPC)) => Err(refuse_hole(c)),
        outcome => outcome,
    }
}

fn refuse_hole(c: &mut Call<'_>) -> Failure {
    c.unsupported(format_args!("that leaves a hole too large for the files in memory")).into()
}

fn resize_descriptor(c: &mut Call<'_>, number: i32, size: u64) -> Result<(), Failure> {
    c.state.get::<Descriptors>().get(number)?.resize(size)?;
    c.state.get::<Descriptors>().get(number)?.touch(real_time(c));
    show_size(c, number)
}

/// `fallocate`, whose range starts at the argument with this index. Files have no holes to fill.
fn allocate(c: &mut Call<'_>, index: usize, mode: i32) -> LibraryResult {
    const KEEP_SIZE: i32 = 1;
    let (number, start, length) = (descriptor_argument(c, 0)?, c.integer(index)?, c.integer(index + 1)?);
    let (file, flags) = (descriptor_metadata(c, number)?, c.state.get::<Descriptors>().get(number)?.flags);
    match file.file_type {
        _ if start < 0 || length <= 0 => return Err(Errno::INVAL.into()),
        _ if mode & !KEEP_SIZE != 0 => return Err(c.unsupported(format_args!("with mode {mode:#x}")).into()),
        _ if !flags.can_write() => return Err(Errno::BADF.into()),
        FileType::Pipe => return Err(Errno::SPIPE.into()),
        FileType::Regular if mode == KEEP_SIZE => {}
        FileType::Regular => resize_descriptor(c, number, file.size.max(start as u64 + length as u64))?,
        _ => return Err(Errno::NODEV.into()),
    }
    c.give(0)
}

/// A descriptor argument, whose use is an effect on the world.
pub(crate) fn descriptor_argument(c: &mut Call<'_>, index: usize) -> Result<i32, Stop> {
    c.guest.outside_effect()?;
    // Other threads can observe it, so they may run next.
    c.guest.offer_switch();
    c.int(index)
}

/// Writes all of `bytes`, or fails.
pub(crate) fn write_descriptor(c: &mut Call<'_>, number: i32, mut bytes: &[u8]) -> Result<(), Failure> {
    loop {
        bytes = &bytes[write_once(c, number, bytes, Handlers::Refuse)?..];
        if bytes.is_empty() {
            return Ok(());
        }
    }
}

/// Does what the system call does, and gives the count. Where that would wait for room, this overfills the channel.
pub(crate) fn write_once(c: &mut Call<'_>, number: i32, bytes: &[u8], handlers: Handlers) -> Result<usize, Failure> {
    let file = c.state.get::<Descriptors>().share(number)?;
    let written = file.borrow_mut().write(bytes, real_time(c));
    let (channel, blocks) = (file.borrow().channel(), !file.borrow().flags.has(OpenFlags::NON_BLOCKING));
    match (written, channel) {
        (Err(Failure::Errno(Errno::PIPE)), channel) if channel.as_ref().is_none_or(|it| it.signals_when_broken()) => {
            return Err(break_pipe(c, handlers));
        }
        (Err(Failure::Errno(Errno::AGAIN)), _) if blocks => {
            return Err(c.unsupported(format_args!("that must wait for room (`write` can)")).into());
        }
        (Err(Failure::Errno(Errno::NOSPC)), _) if file.borrow().is_beyond_end() => return Err(refuse_hole(c)),
        (Ok(_), Some(channel)) => announce(c, &*channel),
        (Ok(_), None) => show_write(c, number, bytes)?,
        (Err(_), _) => {}
    }
    written
}

/// Gives `EAGAIN` where a read would wait.
pub(crate) fn read_descriptor(c: &mut Call<'_>, number: i32, limit: u64) -> Result<Vec<u8>, Errno> {
    let file = c.state.get::<Descriptors>().share(number)?;
    if file.borrow().channel().is_some() {
        return read_channel(c, &file, limit);
    }
    store_changes(c, number)?;
    let bytes = file.borrow_mut().read(limit, c.state.get_mut::<Entropy>());
    bytes.inspect(|bytes| note_received(c, bytes))
}

pub(super) fn read_channel(c: &mut Call<'_>, file: &RefCell<OpenFile>, limit: u64) -> Result<Vec<u8>, Errno> {
    c.state.get::<Timers>().advance(c.guest.now());
    let bytes = file.borrow_mut().read(limit, c.state.get_mut::<Entropy>());
    if let Some(channel) = file.borrow().channel().filter(|_| bytes != Err(Errno::AGAIN)) {
        acknowledge(c, &*channel);
    }
    bytes.inspect(|bytes| note_received(c, bytes))
}

pub(crate) fn close_descriptor(c: &mut Call<'_>, number: i32) -> Result<(), Errno> {
    announce_closing(c, number);
    c.state.get_mut::<Descriptors>().close(number)
}

/// Closes the descriptors that `chooses`, which is also told whether each closes on `exec`.
pub(crate) fn close_where(c: &mut Call<'_>, chooses: impl Fn(i32, bool) -> bool) {
    for (number, closes_on_exec) in c.state.get::<Descriptors>().numbers() {
        if chooses(number, closes_on_exec) {
            close_descriptor(c, number).expect("it was listed as open");
        }
    }
}

/// Lets those go on who depend on a descriptor that is about to close.
fn announce_closing(c: &mut Call<'_>, number: i32) {
    release_on_closing(c, number);
    if let Some(channel) = c.state.get::<Descriptors>().get(number).ok().and_then(|file| file.channel()) {
        announce(c, &*channel);
    }
}
