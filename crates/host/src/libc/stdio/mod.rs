//! Buffered streams, which write and read when glibc's would.
//!
//! A stream's state is kept here. The program's `FILE` object holds only the flags that glibc's inline functions read;
//! its buffer pointers stay null, which sends the inline `putc_unlocked` and `getc_unlocked` to the library.

mod backing;
mod conversion;
pub(crate) mod file;
pub(crate) mod lock;
mod orientation;
mod printer;
pub(crate) mod printf;
pub(crate) mod scanf;
pub(crate) mod specification;
pub(crate) mod transfer;

use std::io::SeekFrom;

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::{Scalar, Stop};
use rustc_hash::FxHashMap;

use self::backing::{Backing, read_backing, seek_backing, write_backing};
use self::orientation::{Orientation, orient};
use crate::call::Table;
use crate::call::{Call, Errno, Failure, State};
use crate::linux::clock::START;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags, seek_from};
use crate::linux::process::SuddenEnd;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    file::FUNCTIONS,
    lock::FUNCTIONS,
    printf::FUNCTIONS,
    scanf::FUNCTIONS,
    transfer::FUNCTIONS,
];

const BUFFER_SIZE: usize = 4096;
/// The bits of `FILE::_flags` for `feof` and `ferror`.
const AT_END: u32 = 0x10;
const FAILED: u32 = 0x20;

/// An open stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StreamId(usize);

impl StreamId {
    pub(crate) const STDIN: Self = Self(0);
    pub(crate) const STDOUT: Self = Self(1);
    pub(crate) const STDERR: Self = Self(2);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Buffering {
    Full,
    Line,
    None,
}

/// What a stream was last made ready for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Neither,
    Reading,
    Writing,
}

#[derive(Clone)]
struct Stream {
    backing: Backing,
    access: OpenFlags,
    buffering: Buffering,
    capacity: usize,
    /// Written by the program, but not yet to the backing.
    output: Vec<u8>,
    /// Read from the backing. The program has consumed what is before `consumed`.
    input: Vec<u8>,
    consumed: usize,
    flags: u32,
    /// The program's `FILE`. A standard stream has none until the program names it.
    file: Option<Pointer>,
    /// Who holds it by `flockfile`, and how many times.
    holder: Option<(ThreadId, u32)>,
    /// What other threads wrote meanwhile. It follows the holder's output, as if they had waited.
    postponed: Vec<u8>,
    orientation: Option<Orientation>,
    direction: Direction,
    /// The input before this index holds a byte from `ungetc` that the file does not have there.
    altered: usize,
    /// How many bytes the backing took at the last write.
    delivered: usize,
}

impl Stream {
    fn new(backing: Backing, access: OpenFlags, buffering: Buffering) -> Self {
        Self {
            backing,
            access,
            buffering,
            capacity: BUFFER_SIZE,
            output: Vec::new(),
            input: Vec::new(),
            consumed: 0,
            flags: 0,
            file: None,
            holder: None,
            postponed: Vec::new(),
            orientation: matches!(backing, Backing::Memory(_)).then_some(Orientation::Narrow),
            direction: Direction::Neither,
            altered: 0,
            delivered: 0,
        }
    }

    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }
}

/// Every stream. A closed one has [`Backing::Closed`], and its place is reused unless it is a standard one.
#[derive(Clone)]
pub(crate) struct Streams {
    all: Vec<Stream>,
    by_address: FxHashMap<u64, StreamId>,
}

impl Streams {
    pub(crate) fn new(stdout_is_terminal: bool) -> Self {
        let standard =
            |number, access, buffering| Stream::new(Backing::Descriptor(number), OpenFlags(access), buffering);
        let all = vec![
            standard(0, OpenFlags::READ, Buffering::Full),
            standard(1, OpenFlags::WRITE, if stdout_is_terminal { Buffering::Line } else { Buffering::Full }),
            standard(2, OpenFlags::WRITE, Buffering::None),
        ];
        Self { all, by_address: FxHashMap::default() }
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.all.iter().filter_map(|stream| stream.backing.block())
    }
}

impl Default for Streams {
    fn default() -> Self {
        Self::new(false)
    }
}

/// Writes out every stream that has a descriptor, unless the process ended without the chance.
pub(crate) fn flush_streams(state: &mut State) {
    if state.get::<SuddenEnd>().0 {
        return;
    }
    let mut held = Vec::new();
    for stream in state.get_mut::<Streams>().all.iter_mut().rev() {
        if let Backing::Descriptor(number) = stream.backing {
            held.push((number, [&mut stream.output, &mut stream.postponed].map(std::mem::take).concat()));
        }
    }
    for (number, output) in held {
        if let Ok(mut file) = state.get::<Descriptors>().get(number) {
            // Nobody is left to hear of a failure.
            let _ = file.write(&output, START);
        }
    }
}

#[inline]
fn stream_state<'a>(c: &'a mut Call<'_>, stream: StreamId) -> &'a mut Stream {
    &mut c.state.get_mut::<Streams>().all[stream.0]
}

/// The open stream that a `FILE *` argument names, for input, output or a change.
#[inline]
pub(crate) fn stream_argument(c: &mut Call<'_>, index: usize) -> Result<StreamId, Stop> {
    c.guest.outside_effect()?;
    queried_stream_argument(c, index)
}

/// The same for a function that only looks: LLVM declares `ferror` as `memory(read)`.
#[inline]
fn queried_stream_argument(c: &mut Call<'_>, index: usize) -> Result<StreamId, Stop> {
    let file = c.pointer(index)?;
    let Some(&stream) = c.state.get::<Streams>().by_address.get(&file.address) else {
        return Err(c.invalid_handle(file, "an open stream"));
    };
    if stream_state(c, stream).file != Some(file) {
        // It may be a closed stream whose address was reused.
        c.guest.read(file.offset(4), 1)?;
    }
    Ok(stream)
}

fn set_stream_flags(c: &mut Call<'_>, stream: StreamId, change: impl FnOnce(u32) -> u32) -> Result<(), Stop> {
    let state = stream_state(c, stream);
    let old = state.flags;
    state.flags = change(old);
    match (state.file, state.flags) {
        (Some(file), flags) if flags != old => c.guest.store_atomic(file, &Scalar::int(32, flags.into())),
        _ => Ok(()),
    }
}

/// Sets the stream's error flag if `result` is an error number.
fn note_failure<T>(c: &mut Call<'_>, stream: StreamId, result: Result<T, Failure>) -> Result<T, Failure> {
    if let Err(Failure::Errno(_)) = result {
        set_stream_flags(c, stream, |flags| flags | FAILED)?;
    }
    result
}

/// Does what `fwrite` does. A failure sets the stream's error flag.
#[inline]
pub(crate) fn write_narrow(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
    orient(c, stream, Orientation::Narrow)?;
    write_stream(c, stream, bytes)
}

/// The same whatever the stream's orientation, as the library writes its own messages.
pub(crate) fn write_stream(c: &mut Call<'_>, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
    c.guest.outside_effect()?;
    let state = &mut c.state.get_mut::<Streams>().all[stream.0];
    if !state.access.can_write() {
        return note_failure(c, stream, Err(Errno::BADF.into()));
    } else if state.holder.is_some_and(|(holder, _)| holder != c.guest.thread()) {
        state.postponed.extend_from_slice(bytes);
        return Ok(());
    } else if !state.input.is_empty() {
        flush_stream(c, stream)?;
    }
    let state = stream_state(c, stream);
    if !bytes.is_empty() {
        state.direction = Direction::Writing;
    }
    state.output.extend_from_slice(bytes);
    let held = state.output.len();
    let whole_blocks = if held > state.capacity { held - held % state.capacity } else { 0 };
    let due = match state.buffering {
        Buffering::Full => whole_blocks,
        Buffering::Line => {
            let last_line = bytes.iter().rposition(|&byte| byte == b'\n');
            last_line.map_or(0, |newline| held - bytes.len() + newline + 1).max(whole_blocks)
        }
        Buffering::None => held,
    };
    if due == 0 { Ok(()) } else { write_out(c, stream, due) }
}

fn write_out(c: &mut Call<'_>, stream: StreamId, count: usize) -> Result<(), Failure> {
    let mut output = std::mem::take(&mut stream_state(c, stream).output);
    let written = write_backing(c, stream, &output[..count]);
    output.drain(..count);
    let state = stream_state(c, stream);
    (state.output, state.delivered) = (output, written.unwrap_or(0));
    let written = match written {
        // A short write fails with no error number of its own.
        Ok(delivered) if delivered < count => Err(c.errno()?.into()),
        other => other.map(drop),
    };
    note_failure(c, stream, written)
}

/// Does what `fflush` does: writes what is held, and gives back what was read ahead if the file can seek.
pub(crate) fn flush_stream(c: &mut Call<'_>, stream: StreamId) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    let (held, ahead) = (state.output.len(), state.unread().len());
    if held > 0 || state.backing.publishes_on_flush() {
        write_out(c, stream, held)?;
    }
    if ahead == 0 || seek_backing(c, stream, SeekFrom::Current(-(ahead as i64))).is_ok() {
        drop_input(c, stream);
    }
    Ok(())
}

fn drop_input(c: &mut Call<'_>, stream: StreamId) {
    let state = stream_state(c, stream);
    state.input.clear();
    (state.consumed, state.altered) = (0, 0);
}

/// The bytes that can be read without waiting, after reading more if there were none. They are empty at the end
/// of the file and after an error, with the stream's flags and `errno` set.
#[inline]
fn available_input<'a>(c: &'a mut Call<'_>, stream: StreamId) -> Result<&'a [u8], Failure> {
    if stream_state(c, stream).unread().is_empty() {
        match refill(c, stream) {
            Err(Failure::Errno(errno)) => c.set_errno(errno)?,
            other => other?,
        }
    }
    Ok(stream_state(c, stream).unread())
}

fn refill(c: &mut Call<'_>, stream: StreamId) -> Result<(), Failure> {
    c.guest.outside_effect()?;
    let state = stream_state(c, stream);
    if !state.access.can_read() {
        return note_failure(c, stream, Err(Errno::BADF.into()));
    } else if state.flags & AT_END != 0 {
        return Ok(());
    }
    state.direction = Direction::Reading;
    let size = if state.buffering == Buffering::None { 1 } else { state.capacity };
    flush_stream(c, stream)?;
    // A prompt shows before the program waits for its answer.
    if stream == StreamId::STDIN && stream_state(c, StreamId::STDOUT).buffering == Buffering::Line {
        flush_stream(c, StreamId::STDOUT)?;
    }
    let input = read_backing(c, stream, size as u64);
    let input = note_failure(c, stream, input)?;
    if input.is_empty() {
        set_stream_flags(c, stream, |flags| flags | AT_END)?;
    }
    stream_state(c, stream).input = input;
    Ok(())
}

/// Does what `getc` does; `None` is the end of the file or an error.
#[inline]
pub(crate) fn read_stream_byte(c: &mut Call<'_>, stream: StreamId) -> Result<Option<u8>, Failure> {
    orient(c, stream, Orientation::Narrow)?;
    next_byte(c, stream)
}

/// The same whatever the stream's orientation.
#[inline]
fn next_byte(c: &mut Call<'_>, stream: StreamId) -> Result<Option<u8>, Failure> {
    let byte = available_input(c, stream)?.first().copied();
    stream_state(c, stream).consumed += usize::from(byte.is_some());
    Ok(byte)
}

/// Reads at most `limit` bytes, and none after `delimiter`.
fn read_stream(c: &mut Call<'_>, stream: StreamId, limit: u64, delimiter: Option<u8>) -> Result<Vec<u8>, Failure> {
    /// An endless device must not exhaust the host's memory.
    const MAX_READ: usize = 1 << 30;
    let mut bytes = Vec::new();
    while (bytes.len() as u64) < limit {
        orient(c, stream, Orientation::Narrow)?;
        let available = available_input(c, stream)?;
        let part = &available[..(limit - bytes.len() as u64).min(available.len() as u64) as usize];
        let end = delimiter.and_then(|delimiter| part.iter().position(|&byte| byte == delimiter));
        let count = end.map_or(part.len(), |end| end + 1);
        bytes.extend_from_slice(&part[..count]);
        stream_state(c, stream).consumed += count;
        if count == 0 || end.is_some() {
            break;
        } else if bytes.len() > MAX_READ {
            return Err(c.unsupported(format_args!("of more than 1 GiB at once")).into());
        }
    }
    Ok(bytes)
}

/// Does what `ungetc` does.
pub(crate) fn unread_stream_byte(c: &mut Call<'_>, stream: StreamId, byte: u8) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    match state.consumed.checked_sub(1) {
        Some(previous) => {
            if std::mem::replace(&mut state.input[previous], byte) != byte {
                state.altered = state.altered.max(state.consumed);
            }
            state.consumed = previous;
        }
        None => {
            state.input.insert(0, byte);
            state.altered += 1;
        }
    }
    state.direction = Direction::Reading;
    Ok(set_stream_flags(c, stream, |flags| flags & !AT_END)?)
}

/// Does what `ftell` does.
pub(crate) fn stream_position(c: &mut Call<'_>, stream: StreamId) -> Result<i64, Failure> {
    let state = stream_state(c, stream);
    let (held, ahead) = (state.output.len() as i64, state.unread().len() as i64);
    let appends = held > 0 && state.access.has(OpenFlags::APPEND);
    let position = seek_backing(c, stream, if appends { SeekFrom::End(0) } else { SeekFrom::Current(0) })?;
    Ok((position as i64).saturating_add(held - ahead))
}

/// Does what `fseek` does.
pub(crate) fn seek_stream(c: &mut Call<'_>, stream: StreamId, mut to: SeekFrom) -> Result<(), Failure> {
    if let SeekFrom::Current(offset) = to {
        to = seek_from(stream_position(c, stream)?.saturating_add(offset), 0)?;
    }
    flush_stream(c, stream)?;
    seek_backing(c, stream, to)?;
    drop_input(c, stream);
    stream_state(c, stream).direction = Direction::Reading;
    Ok(set_stream_flags(c, stream, |flags| flags & !AT_END)?)
}
