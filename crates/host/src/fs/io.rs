//! The functions that take a descriptor: `read`, `write`, `dup`, `fcntl` and their kin.

use std::io::SeekFrom;
use std::rc::Rc;

use llvet_machine::{Pointer, SyncId};
use llvet_semantics::Stop;

use super::descriptor::{Object, OpenFlags, seek_from};
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::table::Table;

/// Stands for every pipe, as what readers wait on and what orders them after writers. No object has this address.
pub(super) const PIPES: u64 = 1;

pub(crate) const FUNCTIONS: Table = &[
    ("read", |c| {
        let (number, buffers) = (c.descriptor(0)?, vec![(c.pointer(1)?, c.size(2)?)]);
        read(c, number, buffers)
    }),
    ("readv", |c| {
        let (number, buffers) = (c.descriptor(0)?, vectors(c)?);
        read(c, number, buffers)
    }),
    ("write", |c| {
        let (number, buffer) = (c.descriptor(0)?, (c.pointer(1)?, c.size(2)?));
        write(c, number, &[buffer])
    }),
    ("writev", |c| {
        let (number, buffers) = (c.descriptor(0)?, vectors(c)?);
        write(c, number, &buffers)
    }),
    ("pread pread64", |c| {
        let buffers = vec![(c.pointer(1)?, c.size(2)?)];
        at_offset(c, |c, number| read(c, number, buffers))
    }),
    ("preadv preadv64", |c| {
        let buffers = vectors(c)?;
        at_offset(c, |c, number| read(c, number, buffers))
    }),
    ("pwrite pwrite64", |c| {
        let buffer = (c.pointer(1)?, c.size(2)?);
        at_offset(c, |c, number| write(c, number, &[buffer]))
    }),
    ("pwritev pwritev64", |c| {
        let buffers = vectors(c)?;
        at_offset(c, |c, number| write(c, number, &buffers))
    }),
    ("lseek lseek64", |c| {
        let (number, to) = (c.descriptor(0)?, seek_from(c.integer(1)?, c.int(2)?)?);
        let position = c.system.descriptors.get(number)?.seek(to)?;
        c.give(position)
    }),
    ("close", |c| {
        let number = c.descriptor(0)?;
        c.close_descriptor(number)?;
        c.give(0)
    }),
    ("dup", |c| {
        let (original, number) = (c.descriptor(0)?, c.system.descriptors.first_free(0)?);
        c.system.descriptors.duplicate(original, number)?;
        c.give(number)
    }),
    ("dup2 dup3", |c| {
        let (original, number) = (c.descriptor(0)?, c.int(1)?);
        c.system.descriptors.duplicate(original, number)?;
        c.give(number)
    }),
    ("pipe", |c| pipe(c, 0)),
    ("pipe2", |c| {
        let flags = c.int(1)?;
        pipe(c, flags)
    }),
    ("ftruncate ftruncate64", |c| {
        let (number, size) = (c.descriptor(0)?, u64::try_from(c.integer(1)?).map_err(|_| Errno::INVAL)?);
        c.system.descriptors.get(number)?.resize(size)?;
        c.give(0)
    }),
    ("posix_fallocate posix_fallocate64", |c| {
        let (number, start, length) = (c.descriptor(0)?, c.integer(1)?, c.integer(2)?);
        let end = start.checked_add(length).filter(|_| start >= 0 && length > 0).ok_or(Errno::INVAL);
        let grown = end.and_then(|end| {
            let size = c.system.descriptor_metadata(number)?.size;
            c.system.descriptors.get(number)?.resize(size.max(end as u64))
        });
        c.give(grown.err().map_or(0, |errno| errno.0))
    }),
    ("fchmod", |c| {
        let (number, permissions) = (c.descriptor(0)?, c.int(1)?);
        c.system.descriptors.get(number)?.set_permissions(permissions as u32)?;
        c.give(0)
    }),
    // With one process and one user, these have nothing to do.
    ("fsync fdatasync flock lockf lockf64 fchown posix_fadvise posix_fadvise64", |c| {
        let number = c.descriptor(0)?;
        c.system.descriptors.get(number)?;
        c.give(0)
    }),
    ("isatty", |c| {
        let number = c.descriptor(0)?;
        match c.system.descriptors.get(number).map(|file| file.is_terminal()) {
            Ok(true) => return c.give(1),
            other => c.set_errno(other.err().unwrap_or(Errno::NOTTY))?,
        }
        c.give(0)
    }),
    ("ioctl tcgetattr tcsetattr", |c| {
        let number = c.descriptor(0)?;
        c.system.descriptors.get(number)?;
        Err(Errno::NOTTY.into())
    }),
    ("fcntl fcntl64", fcntl),
    // Their callers fall back on `read` and `write`.
    ("copy_file_range sendfile sendfile64 splice", |_| Err(Errno::NOSYS.into())),
];

impl Call<'_> {
    /// A descriptor argument, whose use is an effect on the world.
    pub(crate) fn descriptor(&mut self, index: usize) -> Result<i32, Stop> {
        self.guest.outside_effect()?;
        // Other threads can observe it, so they may run next.
        self.guest.offer_switch();
        self.int(index)
    }

    pub(crate) fn write_descriptor(&mut self, number: i32, bytes: &[u8]) -> Result<(), Failure> {
        self.system.write_descriptor(number, bytes, self.real_time())?;
        self.wake_pipe_readers(number);
        Ok(())
    }

    pub(crate) fn read_descriptor(&mut self, number: i32, limit: u64) -> Result<Vec<u8>, Errno> {
        if self.is_pipe(number) {
            self.guest.acquire(SyncId(PIPES));
        }
        self.system.read_descriptor(number, limit)
    }

    pub(crate) fn close_descriptor(&mut self, number: i32) -> Result<(), Errno> {
        self.wake_pipe_readers(number);
        self.system.descriptors.close(number)
    }

    fn is_pipe(&self, number: i32) -> bool {
        self.system.descriptors.get(number).is_ok_and(|file| matches!(file.object, Object::Pipe(_)))
    }

    fn wake_pipe_readers(&mut self, number: i32) {
        if self.is_pipe(number) {
            self.guest.release(SyncId(PIPES));
            self.wake_waiters(PIPES, usize::MAX);
        }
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

fn read(c: &mut Call<'_>, number: i32, buffers: Vec<(Pointer, u64)>) -> Outcome {
    let limit = buffers.iter().fold(0u64, |total, &(_, size)| total.saturating_add(size));
    let bytes = match c.read_descriptor(number, limit) {
        Err(Errno::AGAIN) if !c.system.descriptors.get(number)?.flags.has(OpenFlags::NON_BLOCKING) => {
            let reason = format!("data in the pipe of descriptor {number}");
            return c.wait_cancellably(PIPES, reason, None, move |c, _| read(c, number, buffers));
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

fn write(c: &mut Call<'_>, number: i32, buffers: &[(Pointer, u64)]) -> Outcome {
    let mut bytes = Vec::new();
    for &(buffer, size) in buffers {
        bytes.append(&mut c.outgoing_bytes(buffer, size)?);
    }
    c.write_descriptor(number, &bytes)?;
    c.give(bytes.len())
}

/// Runs `transfer` at the offset in argument 3, and leaves the file's position as it was.
fn at_offset(c: &mut Call<'_>, transfer: impl FnOnce(&mut Call<'_>, i32) -> Outcome) -> Outcome {
    let (number, offset) = (c.descriptor(0)?, seek_from(c.integer(3)?, 0)?);
    let position = c.system.descriptors.get(number)?.seek(SeekFrom::Current(0))?;
    c.system.descriptors.get(number)?.seek(offset)?;
    let outcome = transfer(c, number);
    c.system.descriptors.get(number)?.seek(SeekFrom::Start(position))?;
    outcome
}

fn pipe(c: &mut Call<'_>, flags: i32) -> Outcome {
    c.guest.outside_effect()?;
    let (ends, queue) = (c.pointer(0)?, Rc::default());
    for (offset, access) in [(0, OpenFlags::READ), (4, OpenFlags::WRITE)] {
        let number = c.system.descriptors.open(Object::Pipe(Rc::clone(&queue)), OpenFlags(flags & !3 | access))?;
        c.store_int(ends.offset(offset), number)?;
    }
    c.give(0)
}

fn fcntl(c: &mut Call<'_>) -> Outcome {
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

    c.require_linux()?;
    let (number, command) = (c.descriptor(0)?, c.int(1)?);
    let flags = c.system.descriptors.get(number)?.flags.0;
    match command {
        DUPLICATE | DUPLICATE_CLOSE_ON_EXEC => {
            let least = c.integer(2)? as i32;
            let table = &mut c.system.descriptors;
            let copy = table.duplicate(number, table.first_free(least)?)?;
            table.entry(copy)?.closes_on_exec = command == DUPLICATE_CLOSE_ON_EXEC;
            return c.give(copy);
        }
        GET_DESCRIPTOR_FLAGS => {
            let closes = c.system.descriptors.entry(number)?.closes_on_exec;
            return c.give(closes);
        }
        SET_DESCRIPTOR_FLAGS => c.system.descriptors.entry(number)?.closes_on_exec = c.integer(2)? & 1 != 0,
        GET_FILE_FLAGS => return c.give(flags & (3 | CHANGEABLE)),
        SET_FILE_FLAGS => {
            let changed = c.integer(2)? as i32 & CHANGEABLE;
            c.system.descriptors.get(number)?.flags.0 = flags & !CHANGEABLE | changed;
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
