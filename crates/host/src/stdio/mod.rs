//! Buffered streams, which write and read when glibc's would.
//!
//! A stream's state is kept here. The program's `FILE` object holds only the flags that glibc's inline functions read;
//! its buffer pointers stay null, which sends the inline `putc_unlocked` and `getc_unlocked` to the library.

mod backing;
mod conversion;
pub(crate) mod file;
pub(crate) mod printf;
pub(crate) mod scanf;
mod specification;
pub(crate) mod transfer;

use std::io::SeekFrom;

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::{Scalar, Stop};
use rustc_hash::FxHashMap;

use self::backing::Backing;
pub(crate) use self::printf::format;
pub(crate) use self::specification::Arguments;
use crate::System;
use crate::call::{Call, Failure};
use crate::errno::Errno;
use crate::fs::descriptor::OpenFlags;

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
    /// What `fwide` tells.
    orientation: i32,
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
            orientation: 0,
        }
    }

    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }
}

/// Every stream. A closed one has [`Backing::Closed`], and its place is reused unless it is a standard one.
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

    pub(crate) fn discard_buffers(&mut self) {
        self.all.iter_mut().for_each(|stream| (stream.output, stream.postponed) = Default::default());
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.all.iter().filter_map(|stream| stream.backing.block())
    }
}

impl System {
    /// Writes out every stream that has a descriptor. Nobody is left to hear of a failure.
    pub(crate) fn flush_streams(&mut self) {
        for index in (0..self.streams.all.len()).rev() {
            let stream = &mut self.streams.all[index];
            if let Backing::Descriptor(number) = stream.backing {
                let output = [&mut stream.output, &mut stream.postponed].map(std::mem::take).concat();
                let _ = self.write_descriptor(number, &output, crate::time::START);
            }
        }
    }
}

impl Call<'_> {
    #[inline]
    fn stream_state(&mut self, stream: StreamId) -> &mut Stream {
        &mut self.system.streams.all[stream.0]
    }

    /// The open stream that a `FILE *` argument names, for input, output or a change.
    #[inline]
    pub(crate) fn stream(&mut self, index: usize) -> Result<StreamId, Stop> {
        self.guest.outside_effect()?;
        self.queried_stream(index)
    }

    /// The same for a function that only looks: LLVM declares `ferror` as `memory(read)`.
    #[inline]
    fn queried_stream(&mut self, index: usize) -> Result<StreamId, Stop> {
        let file = self.pointer(index)?;
        let Some(&stream) = self.system.streams.by_address.get(&file.address) else {
            return Err(self.invalid_handle(file, "an open stream"));
        };
        if self.stream_state(stream).file != Some(file) {
            // It may be a closed stream whose address was reused.
            self.guest.read(file.offset(4), 1)?;
        }
        Ok(stream)
    }

    /// Reports a pointer that is not `what` it should be. The memory model can say more of one that was freed.
    #[cold]
    pub(crate) fn invalid_handle(&mut self, handle: Pointer, what: &str) -> Stop {
        if handle.is_null() {
            return self.misuse(format_args!("needs {what}, but gets null"));
        }
        let touched = self.guest.read(handle, 1);
        touched.err().unwrap_or_else(|| self.misuse(format_args!("needs {what}, but gets {:#x}", handle.address)))
    }

    fn set_stream_flags(&mut self, stream: StreamId, change: impl FnOnce(u32) -> u32) -> Result<(), Stop> {
        let state = self.stream_state(stream);
        let old = state.flags;
        state.flags = change(old);
        match (state.file, state.flags) {
            (Some(file), flags) if flags != old => self.guest.store_atomic(file, &Scalar::int(32, flags.into())),
            _ => Ok(()),
        }
    }

    /// Sets the stream's error flag if `result` is an error number.
    fn note_failure<T>(&mut self, stream: StreamId, result: Result<T, Failure>) -> Result<T, Failure> {
        if let Err(Failure::Errno(_)) = result {
            self.set_stream_flags(stream, |flags| flags | FAILED)?;
        }
        result
    }

    /// Does what `fwrite` does. A failure sets the stream's error flag.
    pub(crate) fn write_stream(&mut self, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
        self.guest.outside_effect()?;
        let state = &mut self.system.streams.all[stream.0];
        if !state.access.can_write() {
            return self.note_failure(stream, Err(Errno::BADF.into()));
        } else if state.holder.is_some_and(|(holder, _)| holder != self.guest.thread()) {
            state.postponed.extend_from_slice(bytes);
            return Ok(());
        } else if !state.input.is_empty() {
            self.flush_stream(stream)?;
        }
        let state = self.stream_state(stream);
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
        if due == 0 { Ok(()) } else { self.write_out(stream, due) }
    }

    fn write_out(&mut self, stream: StreamId, count: usize) -> Result<(), Failure> {
        let mut output = std::mem::take(&mut self.stream_state(stream).output);
        let written = self.write_backing(stream, &output[..count]);
        output.drain(..count);
        self.stream_state(stream).output = output;
        self.note_failure(stream, written)
    }

    /// Does what `fflush` does: writes what is held, and gives back what was read ahead if the file can seek.
    pub(crate) fn flush_stream(&mut self, stream: StreamId) -> Result<(), Failure> {
        let state = self.stream_state(stream);
        let (held, ahead) = (state.output.len(), state.unread().len());
        if held > 0 || state.backing.publishes_on_flush() {
            self.write_out(stream, held)?;
        }
        if ahead == 0 || self.seek_backing(stream, SeekFrom::Current(-(ahead as i64))).is_ok() {
            self.drop_input(stream);
        }
        Ok(())
    }

    fn drop_input(&mut self, stream: StreamId) {
        let state = self.stream_state(stream);
        state.input.clear();
        state.consumed = 0;
    }

    /// The bytes that can be read without waiting, after reading more if there were none. They are empty at the end
    /// of the file and after an error, with the stream's flags and `errno` set.
    #[inline]
    fn available(&mut self, stream: StreamId) -> Result<&[u8], Failure> {
        if self.stream_state(stream).unread().is_empty() {
            match self.refill(stream) {
                Err(Failure::Errno(errno)) => self.set_errno(errno)?,
                other => other?,
            }
        }
        Ok(self.stream_state(stream).unread())
    }

    fn refill(&mut self, stream: StreamId) -> Result<(), Failure> {
        self.guest.outside_effect()?;
        let state = self.stream_state(stream);
        if !state.access.can_read() {
            return self.note_failure(stream, Err(Errno::BADF.into()));
        } else if state.flags & AT_END != 0 {
            return Ok(());
        }
        let size = if state.buffering == Buffering::None { 1 } else { state.capacity };
        self.flush_stream(stream)?;
        // A prompt shows before the program waits for its answer.
        if stream == StreamId::STDIN && self.stream_state(StreamId::STDOUT).buffering == Buffering::Line {
            self.flush_stream(StreamId::STDOUT)?;
        }
        let input = self.read_backing(stream, size as u64);
        let input = self.note_failure(stream, input)?;
        if input.is_empty() {
            self.set_stream_flags(stream, |flags| flags | AT_END)?;
        }
        self.stream_state(stream).input = input;
        Ok(())
    }

    /// Does what `getc` does; `None` is the end of the file or an error.
    #[inline]
    pub(crate) fn read_stream_byte(&mut self, stream: StreamId) -> Result<Option<u8>, Failure> {
        let byte = self.available(stream)?.first().copied();
        self.stream_state(stream).consumed += usize::from(byte.is_some());
        Ok(byte)
    }

    /// Reads at most `limit` bytes, and none after `delimiter`.
    fn read_stream(&mut self, stream: StreamId, limit: u64, delimiter: Option<u8>) -> Result<Vec<u8>, Failure> {
        /// An endless device must not exhaust the host's memory.
        const MAX_READ: usize = 1 << 30;
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < limit {
            let available = self.available(stream)?;
            let part = &available[..(limit - bytes.len() as u64).min(available.len() as u64) as usize];
            let end = delimiter.and_then(|delimiter| part.iter().position(|&byte| byte == delimiter));
            let count = end.map_or(part.len(), |end| end + 1);
            bytes.extend_from_slice(&part[..count]);
            self.stream_state(stream).consumed += count;
            if count == 0 || end.is_some() {
                break;
            } else if bytes.len() > MAX_READ {
                return Err(self.unsupported(format_args!("of more than 1 GiB at once")).into());
            }
        }
        Ok(bytes)
    }

    /// Does what `ungetc` does.
    pub(crate) fn unread_stream_byte(&mut self, stream: StreamId, byte: u8) -> Result<(), Failure> {
        let state = self.stream_state(stream);
        match state.consumed.checked_sub(1) {
            Some(previous) => (state.input[previous], state.consumed) = (byte, previous),
            None => state.input.insert(0, byte),
        }
        Ok(self.set_stream_flags(stream, |flags| flags & !AT_END)?)
    }

    /// Does what `ftell` does.
    pub(crate) fn stream_position(&mut self, stream: StreamId) -> Result<i64, Failure> {
        let state = self.stream_state(stream);
        let (held, ahead) = (state.output.len() as i64, state.unread().len() as i64);
        let appends = held > 0 && state.access.has(OpenFlags::APPEND);
        let position = self.seek_backing(stream, if appends { SeekFrom::End(0) } else { SeekFrom::Current(0) })?;
        Ok((position as i64).saturating_add(held - ahead))
    }

    /// Does what `fseek` does.
    pub(crate) fn seek_stream(&mut self, stream: StreamId, mut to: SeekFrom) -> Result<(), Failure> {
        if let SeekFrom::Current(offset) = to {
            to = crate::fs::descriptor::seek_from(self.stream_position(stream)?.saturating_add(offset), 0)?;
        }
        self.flush_stream(stream)?;
        self.seek_backing(stream, to)?;
        self.drop_input(stream);
        Ok(self.set_stream_flags(stream, |flags| flags & !AT_END)?)
    }
}
