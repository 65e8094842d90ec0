//! The functions that take a descriptor: `read`, `write`, `dup`, `fcntl` and their kin.

use std::io::SeekFrom;
use std::rc::Rc;

use llvet_machine::{Pointer, SyncId};
use llvet_semantics::Stop;

use super::FileType;
use super::change::{Change, change_descriptor};
use super::descriptor::{Descriptors, OpenFlags, Resource, descriptor_metadata, seek_from};
use super::lock::{LOCKS, flock};
use super::mapped::{show_size, show_write};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Targets, on_linux64, on_posix, on_unix, portable, sig};
use crate::linux::cancellation::wait_cancellably;
use crate::linux::clock::real_time;
use crate::linux::entropy::Entropy;
use crate::linux::process::USER;
use crate::linux::signal::{Handlers, break_pipe};
use crate::linux::wait::wake_waiters;

/// Stands for every pipe, as what readers wait on and what orders them after writers. No object has this address.
pub(super) const PIPES: u64 = 1;

pub(crate) const FUNCTIONS: Table = &[
    portable("read", sig!(fn(Int, Ptr, IoSize) -> IoSize), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, vec![(c.pointer(1)?, c.size(2)?)]);
        read(c, number, buffers)
    })
    .calling_back(),
    on_linux64("readv", sig!(fn(Int, Ptr, Int) -> Size), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, vectors(c)?);
        read(c, number, buffers)
    })
    .calling_back(),
    portable("write", sig!(fn(Int, Ptr, IoSize) -> IoSize), |c| {
        let (number, buffer) = (descriptor_argument(c, 0)?, (c.pointer(1)?, c.size(2)?));
        write(c, number, &[buffer])
    })
    .calling_back(),
    on_linux64("writev", sig!(fn(Int, Ptr, Int) -> Size), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, vectors(c)?);
        write(c, number, &buffers)
    })
    .calling_back(),
    on_linux64("pread pread64", sig!(fn(Int, Ptr, Size, Long) -> Size), |c| {
        let buffers = vec![(c.pointer(1)?, c.size(2)?)];
        at_offset(c, |c, number| read(c, number, buffers))
    })
    .calling_back(),
    on_linux64("preadv preadv64", sig!(fn(Int, Ptr, Int, Long) -> Size), |c| {
        let buffers = vectors(c)?;
        at_offset(c, |c, number| read(c, number, buffers))
    })
    .calling_back(),
    on_linux64("pwrite pwrite64", sig!(fn(Int, Ptr, Size, Long) -> Size), |c| {
        let buffer = (c.pointer(1)?, c.size(2)?);
        at_offset(c, |c, number| write(c, number, &[buffer]))
    }),
    on_linux64("pwritev pwritev64", sig!(fn(Int, Ptr, Int, Long) -> Size), |c| {
        let buffers = vectors(c)?;
        at_offset(c, |c, number| write(c, number, &buffers))
    }),
    on_unix("lseek lseek64", sig!(fn(Int, FileOffset, Int) -> FileOffset), |c| {
        let (number, offset, whence) = (descriptor_argument(c, 0)?, c.integer(1)?, c.int(2)?);
        let to = seek_goal(c, number, offset, whence)?;
        let position = c.state.get::<Descriptors>().get(number)?.seek(to)?;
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
    on_linux64("pipe", sig!(fn(Ptr) -> Int), |c| pipe(c, 0)),
    on_linux64("pipe2", sig!(fn(Ptr, Int) -> Int), |c| {
        let flags = c.int(1)?;
        if flags & !(OpenFlags::CLOSE_ON_EXEC | OpenFlags::NON_BLOCKING) != 0 {
            return Err(c.unsupported(format_args!("with flags {flags:#x}")).into());
        }
        pipe(c, flags)
    }),
    on_linux64("ftruncate ftruncate64", sig!(fn(Int, Long) -> Int), |c| {
        let (number, size) = (descriptor_argument(c, 0)?, u64::try_from(c.integer(1)?).map_err(|_| Errno::INVAL)?);
        resize_descriptor(c, number, size)?;
        c.give(0)
    }),
    on_linux64("posix_fallocate posix_fallocate64", sig!(fn(Int, Long, Long) -> ErrorNumber), |c| {
        let (number, start, length) = (descriptor_argument(c, 0)?, c.integer(1)?, c.integer(2)?);
        let end = start.checked_add(length).filter(|_| start >= 0 && length > 0).ok_or(Errno::INVAL);
        let grown = end.and_then(|end| {
            let size = descriptor_metadata(c, number)?.size;
            c.state.get::<Descriptors>().get(number)?.resize(size.max(end as u64))
        });
        c.give(grown.err().map_or(0, |errno| errno.0))
    }),
    on_linux64("fchmod", sig!(fn(Int, Int) -> Int), |c| {
        let (number, permissions) = (descriptor_argument(c, 0)?, c.int(1)?);
        change_descriptor(c, number, Change::Permissions(permissions as u32))
    }),
    on_linux64("fchown", sig!(fn(Int, Int, Int) -> Int), |c| {
        const UNCHANGED: i64 = -1;
        let (done, owners) = (check_descriptor(c)?, [c.int(1)?, c.int(2)?]);
        // Only root may give a file away.
        let is_kept = owners.into_iter().all(|owner| matches!(owner.into(), UNCHANGED | USER));
        if is_kept { Ok(done) } else { Err(Errno::PERM.into()) }
    }),
    on_linux64("flock", sig!(fn(Int, Int) -> Int), flock),
    // With one process and one user, these have nothing to do.
    on_linux64("fsync fdatasync", sig!(fn(Int) -> Int), check_descriptor),
    on_linux64("lockf lockf64", sig!(fn(Int, Int, Long) -> Int), check_descriptor),
    on_linux64("posix_fadvise posix_fadvise64", sig!(fn(Int, Long, Long, Int) -> Int), check_descriptor),
    portable("isatty", sig!(fn(Int) -> Int), |c| {
        let number = descriptor_argument(c, 0)?;
        match c.state.get::<Descriptors>().get(number).map(|file| file.is_terminal()) {
            Ok(true) => return c.give(1),
            other => c.set_errno(other.err().unwrap_or(Errno::NOTTY))?,
        }
        c.give(0)
    }),
    on_linux64("fcntl fcntl64", sig!(fn(Int, Int, ...) -> Int), fcntl),
    // Their callers fall back on `read` and `write`.
    on_linux64("copy_file_range splice", sig!(fn(Int, Ptr, Int, Ptr, Size, Int) -> Size), |_| Err(Errno::NOSYS.into())),
    on_linux64("sendfile sendfile64", sig!(fn(Int, Int, Ptr, Size) -> Size), |_| Err(Errno::NOSYS.into())),
];

fn dup2(c: &mut Call<'_>) -> Result<i32, Failure> {
    let (original, number) = (descriptor_argument(c, 0)?, c.int(1)?);
    announce_closing(c, number);
    Ok(c.state.get_mut::<Descriptors>().duplicate(original, number)?)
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

pub(super) fn resize_descriptor(c: &mut Call<'_>, number: i32, size: u64) -> Result<(), Failure> {
    c.state.get::<Descriptors>().get(number)?.resize(size)?;
    show_size(c, number)
}

fn check_descriptor(c: &mut Call<'_>) -> LibraryResult {
    let number = descriptor_argument(c, 0)?;
    c.state.get::<Descriptors>().get(number)?;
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

/// Does what the system call does, and gives the count.
pub(crate) fn write_once(c: &mut Call<'_>, number: i32, bytes: &[u8], handlers: Handlers) -> Result<usize, Failure> {
    let written = c.state.get::<Descriptors>().get(number)?.write(bytes, real_time(c));
    let count = match written {
        Err(Failure::Errno(Errno::PIPE)) => return Err(break_pipe(c, handlers)),
        count => count?,
    };
    if count < bytes.len() && !c.state.get::<Descriptors>().get(number)?.flags.has(OpenFlags::NON_BLOCKING) {
        return Err(c.unsupported(format_args!("that must wait for room in a pipe")).into());
    } else if count == 0 && !bytes.is_empty() {
        return Err(Errno::AGAIN.into());
    }
    wake_pipe_readers(c, number);
    show_write(c, number, bytes)?;
    Ok(count)
}

pub(crate) fn read_descriptor(c: &mut Call<'_>, number: i32, limit: u64) -> Result<Vec<u8>, Errno> {
    super::mapped::store_changes(c, number)?;
    if is_pipe(c, number) {
        c.guest.acquire(SyncId(PIPES));
    }
    if c.state.get::<Descriptors>().get(number)?.is_full_pipe() {
        // A writer may be polling for room.
        wake_waiters(c, PIPES, usize::MAX);
    }
    let file = c.state.get::<Descriptors>().share(number)?;
    file.borrow_mut().read(limit, c.state.get_mut::<Entropy>())
}

pub(crate) fn close_descriptor(c: &mut Call<'_>, number: i32) -> Result<(), Errno> {
    announce_closing(c, number);
    c.state.get_mut::<Descriptors>().close(number)
}

/// Lets those go on who depend on a descriptor that is about to close.
fn announce_closing(c: &mut Call<'_>, number: i32) {
    wake_pipe_readers(c, number);
    if c.state.get::<Descriptors>().get(number).is_ok_and(|file| file.lock.is_some()) {
        c.guest.release(LOCKS);
    }
}

fn is_pipe(c: &Call<'_>, number: i32) -> bool {
    c.state.get::<Descriptors>().get(number).is_ok_and(|file| matches!(file.object, Resource::Pipe(_)))
}

fn wake_pipe_readers(c: &mut Call<'_>, number: i32) {
    if is_pipe(c, number) {
        c.guest.release(SyncId(PIPES));
        wake_waiters(c, PIPES, usize::MAX);
    }
}

/// The array of `iovec` in arguments 1 and 2.
fn vectors(c: &mut Call<'_>) -> Result<Vec<(Pointer, u64)>, Failure> {
    let (array, count, word) = (c.pointer(1)?, c.int(2)?, c.word_size());
    if !(0..=1024).contains(&count) {
        return Err(Errno::INVAL.into());
    }
    let entries = (0..count as u64).map(|index| array.offset(index * 2 * word));
    entries.map(|entry| Ok((c.load_pointer(entry)?, c.load_long(entry.offset(word))? as u64))).collect()
}

fn read(c: &mut Call<'_>, number: i32, buffers: Vec<(Pointer, u64)>) -> LibraryResult {
    let limit = buffers.iter().fold(0u64, |total, &(_, size)| total.saturating_add(size));
    let bytes = match read_descriptor(c, number, limit) {
        Err(Errno::AGAIN) if !c.state.get::<Descriptors>().get(number)?.flags.has(OpenFlags::NON_BLOCKING) => {
            let reason = format!("data in the pipe of descriptor {number}");
            return wait_cancellably(c, PIPES, reason, None, move |c, _| read(c, number, buffers));
        }
        bytes => bytes?,
    };
    let mut rest = bytes.as_slice();
    for (buffer, size) in buffers {
        let (part, later) = rest.split_at(size.min(rest.len() as u64) as usize);
        c.write_bytes(buffer, part)?;
        rest = later;
    }
    c.give(bytes.len())
}

fn write(c: &mut Call<'_>, number: i32, buffers: &[(Pointer, u64)]) -> LibraryResult {
    let mut bytes = Vec::new();
    for &(buffer, size) in buffers {
        bytes.append(&mut c.outgoing_bytes(buffer, size)?);
    }
    let count = write_once(c, number, &bytes, Handlers::Run)?;
    c.give(count)
}

/// Runs `transfer` at the offset in argument 3, and leaves the file's position as it was.
fn at_offset(c: &mut Call<'_>, transfer: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult) -> LibraryResult {
    let (number, offset) = (descriptor_argument(c, 0)?, seek_from(c.integer(3)?, 0)?);
    let position = c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?;
    c.state.get::<Descriptors>().get(number)?.seek(offset)?;
    let outcome = transfer(c, number);
    c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Start(position))?;
    outcome
}

fn pipe(c: &mut Call<'_>, flags: i32) -> LibraryResult {
    c.guest.outside_effect()?;
    let (ends, queue) = (c.pointer(0)?, Rc::default());
    for (offset, access) in [(0, OpenFlags::READ), (4, OpenFlags::WRITE)] {
        let number =
            c.state.get_mut::<Descriptors>().open(Resource::Pipe(Rc::clone(&queue)), OpenFlags(flags | access))?;
        c.store_int(ends.offset(offset), number)?;
    }
    c.give(0)
}

fn fcntl(c: &mut Call<'_>) -> LibraryResult {
    const DUPLICATE: i32 = 0;
    const GET_DESCRIPTOR_FLAGS: i32 = 1;
    const SET_DESCRIPTOR_FLAGS: i32 = 2;
    const GET_FILE_FLAGS: i32 = 3;
    const SET_FILE_FLAGS: i32 = 4;
    const GET_LOCK: i32 = 5;
    const SET_LOCK: i32 = 6;
    const WAIT_FOR_LOCK: i32 = 7;
    const DUPLICATE_CLOSE_ON_EXEC: i32 = 1030;
    const UNLOCKED: i64 = 2;
    const CHANGEABLE: i32 = OpenFlags::APPEND | OpenFlags::NON_BLOCKING;

    let (number, command) = (descriptor_argument(c, 0)?, c.int(1)?);
    let flags = c.state.get::<Descriptors>().get(number)?.flags.0;
    match command {
        DUPLICATE | DUPLICATE_CLOSE_ON_EXEC => {
            let least = c.integer(2)? as i32;
            let table = c.state.get_mut::<Descriptors>();
            let copy = table.duplicate(number, table.first_free(least)?)?;
            table.entry(copy)?.closes_on_exec = command == DUPLICATE_CLOSE_ON_EXEC;
            return c.give(copy);
        }
        GET_DESCRIPTOR_FLAGS => {
            let closes = c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec;
            return c.give(closes);
        }
        SET_DESCRIPTOR_FLAGS => c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = c.integer(2)? & 1 != 0,
        GET_FILE_FLAGS => return c.give(flags & (3 | CHANGEABLE)),
        SET_FILE_FLAGS => {
            let changed = c.integer(2)? as i32 & CHANGEABLE;
            c.state.get::<Descriptors>().get(number)?.flags.0 = flags & !CHANGEABLE | changed;
        }
        // No other process holds a lock.
        GET_LOCK => {
            let lock = c.pointer(2)?;
            c.write_record(lock, 2, &[(0, 2, UNLOCKED)])?;
        }
        SET_LOCK | WAIT_FOR_LOCK => {}
        _ => return Err(c.unsupported(format_args!("with command {command}")).into()),
    }
    c.give(0)
}
