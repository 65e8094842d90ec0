//! Opening, closing and positioning streams.

use std::io::SeekFrom;

use llvet_machine::{Family, Kind, Pointer};
use llvet_semantics::Stop;

use super::backing::{Backing, Owner, Region, seek_backing};
use super::orientation::Orientation;
use super::{
    AT_END, BUFFER_SIZE, Buffering, Direction, FAILED, Stream, StreamId, Streams, drop_input, flush_stream,
    queried_stream_argument, seek_stream, set_stream_flags, stream_argument, stream_position, stream_state,
};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Variables, on_linux64, on_unix, portable, sig};
use crate::libc::heap::{allocate, malloc, release};
use crate::linux::clock::real_time;
use crate::linux::fs::FileSystem;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags, seek_from};
use crate::linux::fs::io::{close_descriptor, descriptor_argument};
use crate::linux::fs::paths::{Name, open_path};

/// The size of glibc's `FILE`.
const FILE_SIZE: u64 = 216;
const BUFSIZ: usize = 8192;

pub(crate) const VARIABLES: Variables = &[
    ("stdin __stdinp", |c| standard_variable(c, StreamId::STDIN)),
    ("stdout __stdoutp", |c| standard_variable(c, StreamId::STDOUT)),
    ("stderr __stderrp", |c| standard_variable(c, StreamId::STDERR)),
];

pub(crate) const FUNCTIONS: Table = &[
    portable("fopen fopen64", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (name, access) = (Name::relative(c.string(0)?), mode(c, 1)?);
        let number = open_file(c, &name, access)?;
        give_stream(c, Backing::Descriptor(number), access)
    }),
    on_unix("fdopen", sig!(fn(Int, Ptr) -> Ptr), |c| {
        let (number, access) = (descriptor_argument(c, 0)?, mode(c, 1)?);
        let mut file = c.state.get::<Descriptors>().get(number)?;
        if !permits(file.flags, access) {
            return Err(Errno::INVAL.into());
        }
        file.flags.0 |= access.0 & OpenFlags::APPEND;
        drop(file);
        give_stream(c, Backing::Descriptor(number), access)
    }),
    portable("tmpfile tmpfile64", sig!(fn() -> Ptr), |c| {
        c.guest.outside_effect()?;
        let (access, now) = (OpenFlags(OpenFlags::READ_WRITE), real_time(c));
        let file = c.state.get_mut::<FileSystem>().temporary_file(now);
        let number = c.state.get_mut::<Descriptors>().open(file, access)?;
        give_stream(c, Backing::Descriptor(number), access)
    }),
    portable("freopen freopen64", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), freopen),
    on_linux64("fmemopen", sig!(fn(Ptr, Size, Ptr) -> Ptr), fmemopen),
    on_linux64("open_memstream", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (owner, capacity) = (Owner::Growing { start: c.pointer(0)?, size: c.pointer(1)? }, 64);
        let region = Region { start: malloc(c, capacity)?, capacity, length: 0, position: 0, owner };
        give_stream(c, Backing::Memory(region), OpenFlags(OpenFlags::WRITE))
    }),
    portable("fclose", sig!(fn(Ptr) -> Int), fclose),
    portable("fflush fflush_unlocked", sig!(fn(Ptr) -> Int), |c| {
        let streams = if c.pointer(0)?.is_null() {
            let all = (0..c.state.get::<Streams>().all.len()).rev().map(StreamId);
            all.filter(|&stream| stream_state(c, stream).access.can_write()).collect()
        } else {
            let stream = stream_argument(c, 0)?;
            let state = stream_state(c, stream);
            // glibc then loses its place in the file.
            if state.consumed < state.altered && seek_backing(c, stream, SeekFrom::Current(0)).is_ok() {
                return Err(c.unsupported(format_args!("after `ungetc` of a byte that was not just read")).into());
            }
            vec![stream]
        };
        streams.into_iter().try_for_each(|stream| flush_stream(c, stream))?;
        c.give(0)
    }),
    on_linux64("__fpurge", sig!(fn(Ptr)), |c| {
        let stream = stream_argument(c, 0)?;
        drop_input(c, stream);
        stream_state(c, stream).output.clear();
        c.give(())
    }),
    on_unix("setvbuf", sig!(fn(Ptr, Ptr, Int, Size) -> Int), |c| {
        let modes = [Buffering::Full, Buffering::Line, Buffering::None];
        let buffering = *modes.get(c.int(2)? as usize).ok_or(Errno::INVAL)?;
        let size = if c.pointer(1)?.is_null() { BUFFER_SIZE } else { c.size(3)? as usize };
        set_buffering(c, buffering, size)?;
        c.give(0)
    }),
    portable("setbuf", sig!(fn(Ptr, Ptr)), |c| set_buffer(c, BUFSIZ)),
    on_linux64("setbuffer", sig!(fn(Ptr, Ptr, Size)), |c| {
        let size = c.size(2)? as usize;
        set_buffer(c, size)
    }),
    on_linux64("setlinebuf", sig!(fn(Ptr)), |c| {
        set_buffering(c, Buffering::Line, BUFFER_SIZE)?;
        c.give(())
    }),
    portable("fseek fseeko64", sig!(fn(Ptr, Long, Int) -> Int), fseek),
    on_unix("fseeko", sig!(fn(Ptr, FileOffset, Int) -> Int), fseek),
    portable("ftell ftello64", sig!(fn(Ptr) -> Long), ftell),
    on_unix("ftello", sig!(fn(Ptr) -> FileOffset), ftell),
    portable("rewind", sig!(fn(Ptr)), |c| {
        let stream = stream_argument(c, 0)?;
        set_stream_flags(c, stream, |_| 0)?;
        seek_stream(c, stream, SeekFrom::Start(0))?;
        c.give(())
    }),
    on_linux64("fgetpos fgetpos64", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (stream, record) = (stream_argument(c, 0)?, c.pointer(1)?);
        let position = stream_position(c, stream)?;
        c.store_long(record, position)?;
        c.give(0)
    }),
    on_linux64("fsetpos fsetpos64", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (stream, record) = (stream_argument(c, 0)?, c.pointer(1)?);
        let to = seek_from(c.load_long(record)?, 0)?;
        seek_stream(c, stream, to)?;
        c.give(0)
    }),
    portable("feof feof_unlocked", sig!(fn(Ptr) -> Int), |c| give_flag(c, AT_END)),
    portable("ferror ferror_unlocked", sig!(fn(Ptr) -> Int), |c| give_flag(c, FAILED)),
    portable("clearerr clearerr_unlocked", sig!(fn(Ptr)), |c| {
        let stream = stream_argument(c, 0)?;
        set_stream_flags(c, stream, |_| 0)?;
        c.give(())
    }),
    on_unix("fileno fileno_unlocked", sig!(fn(Ptr) -> Int), |c| {
        let stream = queried_stream_argument(c, 0)?;
        let Backing::Descriptor(number) = stream_state(c, stream).backing else { return Err(Errno::BADF.into()) };
        c.give(number)
    }),
    on_linux64("__fpending", sig!(fn(Ptr) -> Size), |c| {
        let stream = queried_stream_argument(c, 0)?;
        let held = stream_state(c, stream).output.len();
        c.give(held)
    }),
    on_linux64("fwide", sig!(fn(Ptr, Int) -> Int), |c| {
        let (stream, wanted) = (stream_argument(c, 0)?, c.int(1)?);
        let state = stream_state(c, stream);
        if wanted != 0 {
            state.orientation.get_or_insert(if wanted < 0 { Orientation::Narrow } else { Orientation::Wide });
        }
        let orientation = state.orientation.map_or(0, |orientation| orientation as i32);
        c.give(orientation)
    }),
    on_linux64("__freading", sig!(fn(Ptr) -> Int), |c| {
        let stream = queried_stream_argument(c, 0)?;
        let Stream { access, direction, .. } = *stream_state(c, stream);
        c.give(!access.can_write() || access.can_read() && direction == Direction::Reading)
    }),
    on_linux64("__fwriting", sig!(fn(Ptr) -> Int), |c| {
        let stream = queried_stream_argument(c, 0)?;
        let Stream { access, direction, .. } = *stream_state(c, stream);
        c.give(!access.can_read() || direction == Direction::Writing)
    }),
];

fn fseek(c: &mut Call<'_>) -> LibraryResult {
    let (stream, to) = (stream_argument(c, 0)?, seek_from(c.integer(1)?, c.int(2)?)?);
    seek_stream(c, stream, to)?;
    c.give(0)
}

fn ftell(c: &mut Call<'_>) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    let position = stream_position(c, stream)?;
    c.give(position)
}

const STANDARD_NAMES: [(&str, &str); 3] = [("stdin", "*stdin"), ("stdout", "*stdout"), ("stderr", "*stderr")];

fn standard_variable(c: &mut Call<'_>, stream: StreamId) -> Result<Pointer, Stop> {
    let (name, file_name) = STANDARD_NAMES[stream.0];
    c.variable(name, c.word_size(), |c, variable| {
        let file = c.guest.define_variable(file_name, FILE_SIZE, 8)?;
        attach(c, stream, file);
        c.store_pointer(variable, file)
    })
}

/// The stream that `stdin` or `stdout` names now: programs may assign to them.
#[inline]
pub(super) fn standard_stream(c: &mut Call<'_>, standard: StreamId) -> Result<StreamId, Stop> {
    let Some(variable) = c.existing_variable(STANDARD_NAMES[standard.0].0) else { return Ok(standard) };
    let address = c.guest.load(variable, Kind::Pointer)?.bits.low_u64();
    Ok(c.state.get::<Streams>().by_address.get(&address).copied().unwrap_or(standard))
}

fn attach(c: &mut Call<'_>, stream: StreamId, file: Pointer) {
    stream_state(c, stream).file = Some(file);
    c.state.get_mut::<Streams>().by_address.insert(file.address, stream);
}

fn mode(c: &mut Call<'_>, index: usize) -> Result<OpenFlags, Failure> {
    let text = c.string(index)?;
    let mut flags = match text.first() {
        Some(b'r') => OpenFlags::READ,
        Some(b'w') => OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE,
        Some(b'a') => OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::APPEND,
        _ => return Err(Errno::INVAL.into()),
    };
    for letter in text.iter().take_while(|&&letter| letter != b',') {
        match letter {
            b'+' => flags = flags & !OpenFlags::WRITE | OpenFlags::READ_WRITE,
            b'x' => flags |= OpenFlags::EXCLUSIVE,
            b'e' => flags |= OpenFlags::CLOSE_ON_EXEC,
            _ => {}
        }
    }
    Ok(OpenFlags(flags))
}

fn open_file(c: &mut Call<'_>, name: &Name, access: OpenFlags) -> Result<i32, Failure> {
    let number = open_path(c, name, access, 0o666)?;
    if starts_at_end(access) {
        // A pipe cannot seek, and need not.
        let _ = c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::End(0));
    }
    Ok(number)
}

fn give_stream(c: &mut Call<'_>, backing: Backing, access: OpenFlags) -> LibraryResult {
    let file = c.guest.allocate(Family::Runtime, FILE_SIZE, 8, true)?.ok_or(Errno::NOMEM)?;
    let (all, mut stream) = (&mut c.state.get_mut::<Streams>().all, Stream::new(backing, access, Buffering::Full));
    if let Backing::Memory(_) = backing {
        stream.capacity = BUFSIZ;
    }
    let index = (STANDARD_NAMES.len()..all.len()).find(|&index| all[index].file.is_none()).unwrap_or(all.len());
    match all.get_mut(index) {
        Some(place) => *place = stream,
        None => all.push(stream),
    }
    attach(c, StreamId(index), file);
    c.give(file)
}

fn fmemopen(c: &mut Call<'_>) -> LibraryResult {
    let (mut start, capacity, access) = (c.pointer(0)?, c.size(1)?, mode(c, 2)?);
    let owner = if start.is_null() { Owner::Stream } else { Owner::Program };
    if owner == Owner::Stream {
        start = allocate(c, capacity)?;
        c.zero(start, capacity)?;
    }
    let (length, position) = if access.has(OpenFlags::APPEND) {
        let length = c.text_within(start, capacity)?.len() as u64;
        (length, length)
    } else if access.has(OpenFlags::TRUNCATE) {
        c.zero(start, capacity.min(access.can_read().into()))?;
        (0, 0)
    } else {
        (capacity, 0)
    };
    give_stream(c, Backing::Memory(Region { start, capacity, length, position, owner }), access)
}

/// Flushes the stream and releases what is behind it. The `FILE` stays.
fn shut(c: &mut Call<'_>, stream: StreamId) -> Result<(), Failure> {
    let flushed = flush_stream(c, stream);
    if let Err(Failure::Stop | Failure::ClosedPipe) = flushed {
        return flushed;
    }
    drop_input(c, stream);
    let state = stream_state(c, stream);
    state.buffering = Buffering::None;
    match std::mem::replace(&mut state.backing, Backing::Closed) {
        Backing::Descriptor(number) => close_descriptor(c, number)?,
        Backing::Memory(Region { start, owner: Owner::Stream, .. }) => release(c, start)?,
        _ => {}
    }
    flushed
}

fn fclose(c: &mut Call<'_>) -> LibraryResult {
    let (stream, file) = (stream_argument(c, 0)?, c.pointer(0)?);
    let result = shut(c, stream);
    c.state.get_mut::<Streams>().by_address.remove(&file.address);
    stream_state(c, stream).file = None;
    if stream.0 >= STANDARD_NAMES.len() && result != Err(Failure::Stop) {
        c.guest.free(Family::Runtime, file, None)?;
    }
    result.and_then(|()| c.give(0))
}

fn freopen(c: &mut Call<'_>) -> LibraryResult {
    let (access, stream, file) = (mode(c, 1)?, stream_argument(c, 2)?, c.pointer(2)?);
    set_stream_flags(c, stream, |_| 0)?;
    if c.pointer(0)?.is_null() {
        change_mode(c, stream, access)?;
        return c.give(file);
    }
    let (name, old) = (Name::relative(c.string(0)?), stream_state(c, stream).backing);
    flush_stream(c, stream)?;
    // The old descriptor is closed last, for the name may be `/dev/stdout`.
    let opened = open_file(c, &name, access);
    if opened != Err(Failure::Stop) {
        shut(c, stream)?;
    }
    let mut number = opened?;
    if let Backing::Descriptor(kept) = old {
        c.state.get_mut::<Descriptors>().duplicate(number, kept)?;
        c.state.get_mut::<Descriptors>().close(std::mem::replace(&mut number, kept))?;
    }
    *stream_state(c, stream) = Stream::new(Backing::Descriptor(number), access, Buffering::Full);
    attach(c, stream, file);
    c.give(file)
}

/// Has the effect of opening a stream's file afresh. A pipe or a terminal just goes on.
fn change_mode(c: &mut Call<'_>, stream: StreamId, access: OpenFlags) -> Result<(), Failure> {
    flush_stream(c, stream)?;
    let Backing::Descriptor(number) = stream_state(c, stream).backing else {
        return Err(c.unsupported(format_args!("of a stream that has no descriptor")).into());
    };
    if let Ok(size) = seek_backing(c, stream, SeekFrom::End(0)) {
        let flags = c.state.get::<Descriptors>().get(number)?.flags;
        if !permits(flags, access) || access.has(OpenFlags::TRUNCATE) && size > 0 {
            return Err(c
                .unsupported(format_args!("with no name and a mode that empties the file or adds access"))
                .into());
        }
        c.state.get::<Descriptors>().get(number)?.flags.0 = flags.0 & !OpenFlags::APPEND | access.0 & OpenFlags::APPEND;
        if !starts_at_end(access) {
            seek_backing(c, stream, SeekFrom::Start(0))?;
        }
    }
    let state = stream_state(c, stream);
    (state.access, state.orientation, state.direction) = (access, None, Direction::Neither);
    Ok(())
}

/// Whether a descriptor with these flags can serve a stream.
fn permits(flags: OpenFlags, access: OpenFlags) -> bool {
    (flags.can_read() || !access.can_read()) && (flags.can_write() || !access.can_write())
}

fn starts_at_end(access: OpenFlags) -> bool {
    access.has(OpenFlags::APPEND) && !access.can_read()
}

fn set_buffering(c: &mut Call<'_>, buffering: Buffering, size: usize) -> Result<(), Failure> {
    /// The program's own buffer is never used, so its size only says when to write.
    const MAX_SIZE: usize = 1 << 26;
    let stream = stream_argument(c, 0)?;
    flush_stream(c, stream)?;
    let state = stream_state(c, stream);
    (state.buffering, state.capacity) = (buffering, size.clamp(1, MAX_SIZE));
    Ok(())
}

fn give_flag(c: &mut Call<'_>, flag: u32) -> LibraryResult {
    let stream = queried_stream_argument(c, 0)?;
    let is_set = stream_state(c, stream).flags & flag != 0;
    c.give(is_set)
}

fn set_buffer(c: &mut Call<'_>, size: usize) -> LibraryResult {
    let buffering = if c.pointer(1)?.is_null() { Buffering::None } else { Buffering::Full };

    set_buffering(c, buffering, size)?;
    c.give(())
}
