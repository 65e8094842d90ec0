//! Buffered streams, which write and read when glibc's would.
//!
//! A stream's state is kept here. The program's `FILE` object holds only the flags that glibc's inline functions read;
//! its buffer pointers stay null, which sends the inline `putc_unlocked` and `getc_unlocked` to the library.
//!
//! Any function on a stream may have to wait for a pipe or call the program. [`suspend`] says how it goes on after that.

mod backing;
mod buffer;
mod conversion;
mod cookie;
pub(crate) mod file;
mod input;
pub(crate) mod lock;
mod mounts;
mod orientation;
mod output;
mod position;
mod printer;
pub(crate) mod printf;
mod region;
mod scan_source;
pub(crate) mod scanf;
mod scanner;
pub(crate) mod specification;
mod suspend;
pub(crate) mod transfer;
mod wide;

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::{Scalar, Stop};
use rustc_hash::FxHashMap;

use self::backing::Backing;
use self::cookie::Answer;
pub(crate) use self::input::{read_stream_byte, unread_stream_byte};
use self::orientation::Orientation;
pub(crate) use self::output::{flush_at_exit, flush_stream, flush_streams, write_narrow, write_perror, write_stream};
pub(crate) use self::position::{seek_stream, stream_position};
use crate::call::{Call, Declaration, Errno, Failure, Table};
use crate::libc::encoding::Encoding;
use crate::linux::fs::descriptor::OpenFlags;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    buffer::FUNCTIONS,
    buffer::QUERIES,
    cookie::FUNCTIONS,
    file::FUNCTIONS,
    file::CLOSING,
    lock::FUNCTIONS,
    mounts::FUNCTIONS,
    position::FUNCTIONS,
    printf::FUNCTIONS,
    printf::ON_STREAMS,
    region::FUNCTIONS,
    scanf::FUNCTIONS,
    scanf::ON_STREAMS,
    transfer::FUNCTIONS,
    wide::FUNCTIONS,
];

const EOF: i32 = -1;
/// The size of the buffer of a stream on a descriptor.
const BUFFER_SIZE: usize = 4096;
/// That of any other stream, and of the array that `setbuf` takes.
const BUFSIZ: usize = 8192;
/// The bits of `FILE::_flags` for `feof` and `ferror`.
const AT_END: u32 = 0x10;
const FAILED: u32 = 0x20;

/// Marks functions that reach what is behind a stream, which may be a cookie's functions.
const fn transferring<const N: usize>(mut functions: [Declaration; N]) -> [Declaration; N] {
    let mut index = 0;
    while index < N {
        functions[index] = functions[index].calling_back();
        index += 1;
    }
    functions
}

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
    /// The array that the program gave to `setvbuf`.
    lent: Option<Pointer>,
    /// The place in the output, as `sent` counts, that the start of that array stands for.
    lent_from: u64,
    /// Written by the program, but not yet to the backing.
    output: Vec<u8>,
    /// How many bytes the backing has taken in all.
    sent: u64,
    /// Read from the backing. The program has consumed what is before `consumed`.
    input: Vec<u8>,
    consumed: usize,
    /// The input before this index holds a byte from `ungetc` that the file does not have there.
    altered: usize,
    flags: u32,
    /// The program's `FILE`. A standard stream has none until the program names it.
    file: Option<Pointer>,
    /// Who holds it by `flockfile`, and how many times.
    holder: Option<(ThreadId, u32)>,
    /// What other threads wrote meanwhile. It follows the holder's output, as if they had waited.
    postponed: Vec<u8>,
    /// What `__fsetlocking` last chose.
    is_locked_by_caller: bool,
    orientation: Option<Orientation>,
    /// That of the locale in which it was oriented to wide characters.
    encoding: Encoding,
    /// What its buffer was last made ready for.
    direction: Direction,
    /// The transfer since which it has not been flushed or positioned. C forbids one the other way (C17 7.21.5.3).
    unsettled: Direction,
    /// Whether glibc may have read ahead at the last seek, in a stream that has no descriptor. It then loses track of
    /// that stream's position if output follows.
    is_placed_ahead: bool,
    /// What a cookie's function has just returned, for the step that called it to take.
    answer: Option<Answer>,
    /// Likewise why a wait for its descriptor failed.
    failure: Option<Errno>,
}

impl Stream {
    fn new(backing: Backing, access: OpenFlags, buffering: Buffering) -> Self {
        Self {
            backing,
            access,
            buffering,
            capacity: if matches!(backing, Backing::Descriptor(_)) { BUFFER_SIZE } else { BUFSIZ },
            lent: None,
            lent_from: 0,
            output: Vec::new(),
            sent: 0,
            input: Vec::new(),
            consumed: 0,
            altered: 0,
            flags: 0,
            file: None,
            holder: None,
            postponed: Vec::new(),
            is_locked_by_caller: false,
            orientation: backing.orientation(),
            encoding: Encoding::Ascii,
            direction: Direction::Neither,
            unsettled: Direction::Neither,
            is_placed_ahead: false,
            answer: None,
            failure: None,
        }
    }

    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    fn drop_input(&mut self) {
        self.input.clear();
        (self.consumed, self.altered) = (0, 0);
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
        self.all.iter().flat_map(|stream| [stream.backing.block(), stream.lent]).flatten()
    }

    /// The streams that are `wanted`, newest first, which is the order in which glibc flushes them.
    fn those(&self, wanted: impl Fn(&Stream) -> bool) -> Vec<StreamId> {
        (0..self.all.len()).rev().filter(|&index| wanted(&self.all[index])).map(StreamId).collect()
    }
}

impl Default for Streams {
    fn default() -> Self {
        Self::new(false)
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

/// Gives `None` for a failure that the function goes on from, and sets `errno`.
pub(super) fn tolerate<T>(c: &mut Call<'_>, result: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match result {
        Err(Failure::Errno(errno)) => Ok(c.set_errno(errno).map(|()| None)?),
        other => other.map(Some),
    }
}
