//! Opening, closing, positioning and locking streams.

use std::io::SeekFrom;

use llvet_machine::{Family, Kind, Pointer, SyncId};
use llvet_semantics::Stop;

use super::backing::{Backing, Owner, Region};
use super::{AT_END, BUFFER_SIZE, Buffering, FAILED, Stream, StreamId};
use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::fs::descriptor::{OpenFlags, seek_from};
use crate::fs::paths::Name;
use crate::table::{Table, Variables};

/// The size of glibc's `FILE`.
const FILE_SIZE: u64 = 216;

pub(crate) const VARIABLES: Variables = &[
    ("stdin __stdinp", |c| standard_variable(c, StreamId::STDIN)),
    ("stdout __stdoutp", |c| standard_variable(c, StreamId::STDOUT)),
    ("stderr __stderrp", |c| standard_variable(c, StreamId::STDERR)),
];

pub(crate) const FUNCTIONS: Table = &[
    ("fopen fopen64", |c| {
        let (name, access) = (Name::relative(c.string(0)?), mode(c, 1)?);
        let number = open_file(c, &name, access)?;
        give_stream(c, Backing::Descriptor(number), access)
    }),
    ("fdopen", |c| {
        let (number, access) = (c.descriptor(0)?, mode(c, 1)?);
        let mut file = c.system.descriptors.get(number)?;
        if access.can_read() && !file.flags.can_read() || access.can_write() && !file.flags.can_write() {
            return Err(Errno::INVAL.into());
        }
        file.flags.0 |= access.0 & OpenFlags::APPEND;
        drop(file);
        give_stream(c, Backing::Descriptor(number), access)
    }),
    ("tmpfile tmpfile64", |c| {
        c.guest.outside_effect()?;
        let (access, now) = (OpenFlags(OpenFlags::READ_WRITE), c.real_time());
        let number = c.system.descriptors.open(c.system.files.temporary_file(now), access)?;
        give_stream(c, Backing::Descriptor(number), access)
    }),
    ("freopen freopen64", freopen),
    ("fmemopen", fmemopen),
    ("open_memstream", |c| {
        let (owner, capacity) = (Owner::Growing { start: c.pointer(0)?, size: c.pointer(1)? }, 64);
        let region = Region { start: c.malloc(capacity)?, capacity, length: 0, position: 0, owner };
        give_stream(c, Backing::Memory(region), OpenFlags(OpenFlags::WRITE))
    }),
    ("fclose", fclose),
    ("fflush fflush_unlocked", |c| {
        let streams = if c.pointer(0)?.is_null() {
            let all = (0..c.system.streams.all.len()).rev().map(StreamId);
            all.filter(|&stream| c.stream_state(stream).access.can_write()).collect()
        } else {
            vec![c.stream(0)?]
        };
        streams.into_iter().try_for_each(|stream| c.flush_stream(stream))?;
        c.give(0)
    }),
    ("__fpurge", |c| {
        let stream = c.stream(0)?;
        c.drop_input(stream);
        c.stream_state(stream).output.clear();
        c.give(())
    }),
    ("setvbuf", |c| {
        let modes = [Buffering::Full, Buffering::Line, Buffering::None];
        let buffering = *modes.get(c.int(2)? as usize).ok_or(Errno::INVAL)?;
        let size = if c.pointer(1)?.is_null() { BUFFER_SIZE } else { c.size(3)? as usize };
        set_buffering(c, buffering, size)?;
        c.give(0)
    }),
    ("setbuf setbuffer", |c| {
        const BUFSIZ: usize = 8192;
        let buffering = if c.pointer(1)?.is_null() { Buffering::None } else { Buffering::Full };
        let size = if c.name == "setbuf" { BUFSIZ } else { c.size(2)? as usize };
        set_buffering(c, buffering, size)?;
        c.give(())
    }),
    ("setlinebuf", |c| {
        set_buffering(c, Buffering::Line, BUFFER_SIZE)?;
        c.give(())
    }),
    ("fseek fseeko fseeko64", |c| {
        let (stream, to) = (c.stream(0)?, seek_from(c.integer(1)?, c.int(2)?)?);
        c.seek_stream(stream, to)?;
        c.give(0)
    }),
    ("ftell ftello ftello64", |c| {
        let stream = c.stream(0)?;
        let position = c.stream_position(stream)?;
        c.give(position)
    }),
    ("rewind", |c| {
        let stream = c.stream(0)?;
        c.set_stream_flags(stream, |_| 0)?;
        c.seek_stream(stream, SeekFrom::Start(0))?;
        c.give(())
    }),
    ("fgetpos fgetpos64", |c| {
        let (stream, record) = (c.stream(0)?, c.pointer(1)?);
        let position = c.stream_position(stream)?;
        c.store_long(record, position)?;
        c.give(0)
    }),
    ("fsetpos fsetpos64", |c| {
        let (stream, record) = (c.stream(0)?, c.pointer(1)?);
        let to = seek_from(c.load_long(record)?, 0)?;
        c.seek_stream(stream, to)?;
        c.give(0)
    }),
    ("feof feof_unlocked", |c| give_flag(c, AT_END)),
    ("ferror ferror_unlocked", |c| give_flag(c, FAILED)),
    ("clearerr clearerr_unlocked", |c| {
        let stream = c.stream(0)?;
        c.set_stream_flags(stream, |_| 0)?;
        c.give(())
    }),
    ("fileno fileno_unlocked", |c| {
        let stream = c.queried_stream(0)?;
        let Backing::Descriptor(number) = c.stream_state(stream).backing else { return Err(Errno::BADF.into()) };
        c.give(number)
    }),
    ("__fpending", |c| {
        let stream = c.queried_stream(0)?;
        let held = c.stream_state(stream).output.len();
        c.give(held)
    }),
    ("fwide", |c| {
        let (stream, wanted) = (c.stream(0)?, c.int(1)?);
        let state = c.stream_state(stream);
        if state.orientation == 0 {
            state.orientation = wanted.signum();
        }
        let orientation = state.orientation;
        c.give(orientation)
    }),
    ("flockfile", |c| {
        let (stream, address) = (c.stream(0)?, c.pointer(0)?.address);
        lock(c, stream, address)
    }),
    ("ftrylockfile", |c| {
        let (stream, address) = (c.stream(0)?, c.pointer(0)?.address);
        let is_taken = try_lock(c, stream, address);
        c.give(if is_taken { 0 } else { Errno::BUSY.0 })
    }),
    ("funlockfile", |c| {
        let (stream, address, thread) = (c.stream(0)?, c.pointer(0)?.address, c.guest.thread());
        let Some((_, depth)) = c.stream_state(stream).holder.filter(|&(holder, _)| holder == thread) else {
            return Err(c.misuse(format_args!("needs a stream that this thread has locked")).into());
        };
        let state = c.stream_state(stream);
        state.holder = (depth > 1).then_some((thread, depth - 1));
        if depth == 1 && !state.postponed.is_empty() {
            let postponed = std::mem::take(&mut state.postponed);
            c.write_stream(stream, &postponed)?;
        }
        c.guest.release(SyncId(address + 1));
        c.wake_waiters(address, 1);
        c.give(())
    }),
];

const STANDARD_NAMES: [(&str, &str); 3] = [("stdin", "*stdin"), ("stdout", "*stdout"), ("stderr", "*stderr")];

fn standard_variable(c: &mut Call<'_>, stream: StreamId) -> Result<Pointer, Stop> {
    let (name, file_name) = STANDARD_NAMES[stream.0];
    c.variable(name, c.word_size(), |c, variable| {
        let file = c.guest.define_variable(file_name, FILE_SIZE, 8)?;
        attach(c, stream, file);
        c.store_pointer(variable, file)
    })
}

impl Call<'_> {
    /// The stream that `stdin` or `stdout` names now: programs may assign to them.
    #[inline]
    pub(super) fn standard_stream(&mut self, standard: StreamId) -> Result<StreamId, Stop> {
        let Some(&variable) = self.system.variables.get(STANDARD_NAMES[standard.0].0) else { return Ok(standard) };
        let address = self.guest.load(variable, Kind::Pointer)?.bits.low_u64();
        Ok(self.system.streams.by_address.get(&address).copied().unwrap_or(standard))
    }
}

fn attach(c: &mut Call<'_>, stream: StreamId, file: Pointer) {
    c.stream_state(stream).file = Some(file);
    c.system.streams.by_address.insert(file.address, stream);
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
    let number = c.open(name, access, 0o666)?;
    if access.has(OpenFlags::APPEND) && !access.can_read() {
        // A pipe cannot seek, and need not.
        let _ = c.system.descriptors.get(number)?.seek(SeekFrom::End(0));
    }
    Ok(number)
}

fn give_stream(c: &mut Call<'_>, backing: Backing, access: OpenFlags) -> Outcome {
    let file = c.guest.allocate(Family::Runtime, FILE_SIZE, 8, true)?.ok_or(Errno::NOMEM)?;
    let (all, stream) = (&mut c.system.streams.all, Stream::new(backing, access, Buffering::Full));
    let index = (STANDARD_NAMES.len()..all.len()).find(|&index| all[index].file.is_none()).unwrap_or(all.len());
    match all.get_mut(index) {
        Some(place) => *place = stream,
        None => all.push(stream),
    }
    attach(c, StreamId(index), file);
    c.give(file)
}

fn fmemopen(c: &mut Call<'_>) -> Outcome {
    let (mut start, capacity, access) = (c.pointer(0)?, c.size(1)?, mode(c, 2)?);
    let owner = if start.is_null() { Owner::Stream } else { Owner::Program };
    if owner == Owner::Stream {
        start = c.malloc(capacity)?;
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
    let flushed = c.flush_stream(stream);
    if let Err(Failure::Stop | Failure::ClosedPipe) = flushed {
        return flushed;
    }
    c.drop_input(stream);
    let state = c.stream_state(stream);
    state.buffering = Buffering::None;
    match std::mem::replace(&mut state.backing, Backing::Closed) {
        Backing::Descriptor(number) => c.close_descriptor(number)?,
        Backing::Memory(Region { start, owner: Owner::Stream, .. }) => c.free(start)?,
        _ => {}
    }
    flushed
}

fn fclose(c: &mut Call<'_>) -> Outcome {
    let (stream, file) = (c.stream(0)?, c.pointer(0)?);
    let result = shut(c, stream);
    c.system.streams.by_address.remove(&file.address);
    c.stream_state(stream).file = None;
    if stream.0 >= STANDARD_NAMES.len() && result != Err(Failure::Stop) {
        c.guest.free(Family::Runtime, file, None)?;
    }
    result.and_then(|()| c.give(0))
}

fn freopen(c: &mut Call<'_>) -> Outcome {
    let (access, stream, file) = (mode(c, 1)?, c.stream(2)?, c.pointer(2)?);
    c.set_stream_flags(stream, |_| 0)?;
    if c.pointer(0)?.is_null() {
        c.flush_stream(stream)?;
        c.stream_state(stream).access = access;
        return c.give(file);
    }
    let (name, old) = (Name::relative(c.string(0)?), c.stream_state(stream).backing);
    c.flush_stream(stream)?;
    // The old descriptor is closed last, for the name may be `/dev/stdout`.
    let opened = open_file(c, &name, access);
    if opened != Err(Failure::Stop) {
        shut(c, stream)?;
    }
    let mut number = opened?;
    if let Backing::Descriptor(kept) = old {
        c.system.descriptors.duplicate(number, kept)?;
        c.system.descriptors.close(std::mem::replace(&mut number, kept))?;
    }
    *c.stream_state(stream) = Stream::new(Backing::Descriptor(number), access, Buffering::Full);
    attach(c, stream, file);
    c.give(file)
}

fn set_buffering(c: &mut Call<'_>, buffering: Buffering, size: usize) -> Result<(), Failure> {
    /// The program's own buffer is never used, so its size only says when to write.
    const MAX_SIZE: usize = 1 << 26;
    let stream = c.stream(0)?;
    c.flush_stream(stream)?;
    let state = c.stream_state(stream);
    (state.buffering, state.capacity) = (buffering, size.clamp(1, MAX_SIZE));
    Ok(())
}

fn give_flag(c: &mut Call<'_>, flag: u32) -> Outcome {
    let stream = c.queried_stream(0)?;
    let is_set = c.stream_state(stream).flags & flag != 0;
    c.give(is_set)
}

fn try_lock(c: &mut Call<'_>, stream: StreamId, address: u64) -> bool {
    let thread = c.guest.thread();
    let state = c.stream_state(stream);
    let (holder, depth) = state.holder.unwrap_or((thread, 0));
    if holder == thread {
        state.holder = Some((thread, depth + 1));
        c.guest.acquire(SyncId(address + 1));
    }
    holder == thread
}

fn lock(c: &mut Call<'_>, stream: StreamId, address: u64) -> Outcome {
    if try_lock(c, stream, address) {
        return c.give(());
    }
    c.wait_on(address, format!("the lock of the stream at {address:#x}"), None, move |c, _| lock(c, stream, address))
}
