//! `sendfile`, `copy_file_range` and `splice`: copies from one descriptor to another.

use std::io::SeekFrom;

use llvet_machine::Pointer;

use super::channel::{Direction, Filling, OVERFILL, event};
use super::descriptor::{Descriptors, OpenFlags, descriptor_metadata};
use super::io::{descriptor_argument, read_descriptor, write_once};
use super::transfer::from_offset;
use super::waiting::{Wait, retry};
use super::{FileType, Metadata};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::signal::{Handlers, break_pipe};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("sendfile sendfile64", sig!(fn(Int, Int, Ptr, Size) -> Size), sendfile).calling_back(),
    on_linux64("copy_file_range", sig!(fn(Int, Ptr, Int, Ptr, Size, Int) -> Size), copy_file_range),
    on_linux64("splice", sig!(fn(Int, Ptr, Int, Ptr, Size, Int) -> Size), splice).calling_back(),
];

/// The source or the target of a copy.
#[derive(Clone, Copy)]
struct End {
    number: i32,
    /// The variable that holds the position to use, or null for the file's own.
    offset: Pointer,
    flags: OpenFlags,
    file: Metadata,
}

impl End {
    fn new(c: &mut Call<'_>, index: usize, offset: Pointer, direction: Direction) -> Result<Self, Failure> {
        let number = descriptor_argument(c, index)?;
        let flags = c.state.get::<Descriptors>().get(number)?.flags;
        let is_allowed = if direction == Direction::In { flags.can_read() } else { flags.can_write() };
        let file = descriptor_metadata(c, number)?;
        if is_allowed { Ok(Self { number, offset, flags, file }) } else { Err(Errno::BADF.into()) }
    }

    /// The two ends in the arguments of `splice` and `copy_file_range`.
    fn pair(c: &mut Call<'_>) -> Result<[Self; 2], Failure> {
        let (from, to) = (c.pointer(1)?, c.pointer(3)?);
        Ok([Self::new(c, 0, from, Direction::In)?, Self::new(c, 2, to, Direction::Out)?])
    }

    fn is(self, file_type: FileType) -> bool {
        self.file.file_type == file_type
    }

    fn position(self, c: &mut Call<'_>) -> Result<i64, Failure> {
        match self.offset.is_null() {
            true => Ok(c.state.get::<Descriptors>().get(self.number)?.seek(SeekFrom::Current(0))? as i64),
            false => Ok(c.load_long(self.offset)?),
        }
    }

    /// Runs a transfer, which gives its count, at this end's position.
    fn transfer(
        self,
        c: &mut Call<'_>,
        transfer: impl FnOnce(&mut Call<'_>) -> Result<usize, Failure>,
    ) -> Result<usize, Failure> {
        if self.offset.is_null() {
            return transfer(c);
        }
        let offset = c.load_long(self.offset)?;
        let count = from_offset(c, self.number, offset, transfer)?;
        c.store_long(self.offset, offset.saturating_add(count as i64))?;
        Ok(count)
    }
}

/// Copies what can be read and written now.
fn copy_now(c: &mut Call<'_>, source: End, target: End, mut limit: u64) -> Result<usize, Failure> {
    let channel = c.state.get::<Descriptors>().get(target.number)?.channel();
    if let Some(channel) = channel {
        let Some(room) = channel.room() else {
            return Err(c.unsupported(format_args!("to what is no stream of bytes")).into());
        };
        // Linux sends all of a file to a socket that blocks. That is overfilled here, as by a stream of the library.
        let takes_all = target.is(FileType::Socket) && !target.flags.has(OpenFlags::NON_BLOCKING);
        let is_broken = channel.events() & (event::ERROR | event::HUNG_UP) != 0;
        // What is taken from a pipe cannot be put back, so an empty write first finds out whether the socket refuses.
        let from = c.state.get::<Descriptors>().get(source.number)?.channel();
        if from.is_some_and(|from| from.events() & event::IN != 0) {
            match channel.write(&[], Filling::ToCapacity) {
                Err(Errno::PIPE) => return Err(break_pipe(c, Handlers::Run)),
                outcome => outcome?,
            };
        }
        match room {
            _ if is_broken && target.is(FileType::Pipe) => return Err(break_pipe(c, Handlers::Run)),
            _ if is_broken => {}
            0 => return Err(Errno::AGAIN.into()),
            _ if takes_all => {}
            _ => limit = limit.min(room as u64),
        }
    }
    if !target.offset.is_null() && target.position(c)? < 0 {
        return Err(Errno::INVAL.into());
    }
    source.transfer(c, |c| {
        let bytes = read_descriptor(c, source.number, limit.min(OVERFILL as u64 / 2))?;
        let written = target.transfer(c, |c| write_once(c, target.number, &bytes, Handlers::Run));
        if source.is(FileType::Regular) {
            let unwritten = bytes.len() - written.unwrap_or(0);
            c.state.get::<Descriptors>().get(source.number)?.seek(SeekFrom::Current(-(unwritten as i64)))?;
        } else if matches!(written, Err(Failure::Errno(_))) && !bytes.is_empty() {
            return Err(c.unsupported(format_args!("whose target fails after its source has been read")).into());
        }
        written
    })
}

fn copy(c: &mut Call<'_>, source: End, target: End, limit: u64, may_wait: bool) -> LibraryResult {
    let blocks = |end: End| !end.flags.has(OpenFlags::NON_BLOCKING) || end.is(FileType::Regular);
    let deadline = if may_wait && blocks(source) && blocks(target) { None } else { Wait::NEVER_WAITS };
    let wait = Wait::new("data or room", None, deadline);
    retry(c, wait, move |c, _| {
        let count = if limit == 0 { 0 } else { copy_now(c, source, target, limit)? };
        c.give(count)
    })
}

fn sendfile(c: &mut Call<'_>) -> LibraryResult {
    let (offset, limit) = (c.pointer(2)?, c.size(3)?);
    let (source, target) = (End::new(c, 1, offset, Direction::In)?, End::new(c, 0, Pointer::NULL, Direction::Out)?);
    match source.file.file_type {
        FileType::Pipe | FileType::Socket if !offset.is_null() => Err(Errno::SPIPE.into()),
        FileType::Pipe | FileType::Directory => Err(Errno::INVAL.into()),
        FileType::Regular if target.flags.has(OpenFlags::APPEND) && !target.is(FileType::Pipe) => {
            Err(Errno::INVAL.into())
        }
        FileType::Regular => copy(c, source, target, limit, true),
        _ => Err(c.unsupported(format_args!("from a socket or a device")).into()),
    }
}

fn copy_file_range(c: &mut Call<'_>) -> LibraryResult {
    let ([source, target], limit) = (End::pair(c)?, c.size(4)?);
    if source.is(FileType::Directory) {
        return Err(Errno::ISDIR.into());
    } else if c.int(5)? != 0 || !source.is(FileType::Regular) || !target.is(FileType::Regular) {
        return Err(Errno::INVAL.into());
    } else if target.flags.has(OpenFlags::APPEND) {
        return Err(Errno::BADF.into());
    }
    let (from, to) = (source.position(c)?, target.position(c)?);
    let limit = limit.min(source.file.size.saturating_sub(from as u64));
    if source.file.identity() == target.file.identity() && from.abs_diff(to) < limit {
        return Err(Errno::INVAL.into());
    }
    let count = copy_now(c, source, target, limit)?;
    c.give(count)
}

fn splice(c: &mut Call<'_>) -> LibraryResult {
    /// The other three flags are only hints.
    const NON_BLOCKING: i32 = 2;
    let (limit, flags) = (c.size(4)?, c.int(5)?);
    if limit == 0 {
        return c.give(0);
    }
    let ends @ [source, target] = End::pair(c)?;
    if ends.iter().any(|end| end.is(FileType::Pipe) && !end.offset.is_null()) {
        return Err(Errno::SPIPE.into());
    }
    let is_valid = flags & !0xf == 0
        && ends.iter().any(|end| end.is(FileType::Pipe))
        && source.file.identity() != target.file.identity()
        && !source.is(FileType::Directory)
        && (target.is(FileType::Pipe) || !target.flags.has(OpenFlags::APPEND));
    if !is_valid {
        return Err(Errno::INVAL.into());
    }
    // The flag is about the pipe, so a socket at the other end would still wait.
    let has_blocking_socket =
        ends.iter().any(|end| end.is(FileType::Socket) && !end.flags.has(OpenFlags::NON_BLOCKING));
    if flags & NON_BLOCKING != 0 && has_blocking_socket {
        return Err(c.unsupported(format_args!("with `SPLICE_F_NONBLOCK` and a socket that blocks")).into());
    }
    copy(c, source, target, limit, flags & NON_BLOCKING == 0)
}
