//! `read`, `write` and their kin, which wait if they must.

use std::io::SeekFrom;
use std::rc::Rc;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::channel::{Channel, Direction, Filling, event};
use super::descriptor::{Descriptors, Resource, descriptor_metadata, seek_from};
use super::io::{descriptor_argument, read_channel, read_descriptor, write_once};
use super::waiting::{Turn, Wait, announce, retry};
use super::{FileType, host_stream};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, portable, sig};
use crate::linux::signal::{Handlers, break_pipe};

/// Pieces of the program's memory, each with its size.
pub(crate) type Buffers = Vec<(Pointer, u64)>;

/// The end of a function, given how many bytes it moved.
type Ending = fn(&mut Call<'_>, usize) -> LibraryResult;

pub(crate) const FUNCTIONS: Table = &[
    portable("read", sig!(fn(Int, Ptr, IoSize) -> IoSize), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, one_buffer(c)?);
        read_then(c, number, buffers, give_count)
    })
    .calling_back(),
    on_linux64("readv", sig!(fn(Int, Ptr, Int) -> Size), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, vectors(c)?);
        read_then(c, number, buffers, give_count)
    })
    .calling_back(),
    portable("write", sig!(fn(Int, Ptr, IoSize) -> IoSize), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, one_buffer(c)?);
        write(c, number, buffers)
    })
    .calling_back(),
    on_linux64("writev", sig!(fn(Int, Ptr, Int) -> Size), |c| {
        let (number, buffers) = (descriptor_argument(c, 0)?, vectors(c)?);
        let (file, flags) = (descriptor_metadata(c, number)?, c.state.get::<Descriptors>().get(number)?.flags);
        // Unlike `write`, it sends no empty message.
        if total_size(&buffers) == 0 && flags.can_write() {
            return c.give(0);
        } else if buffers.len() > 1 && file.file_type == FileType::Anonymous {
            return Err(c.unsupported(format_args!("of several buffers to a counter")).into());
        }
        write(c, number, buffers)
    })
    .calling_back(),
    on_linux64("pread pread64", sig!(fn(Int, Ptr, Size, Long) -> Size), |c| at_offset(c, one_buffer, read)),
    on_linux64("preadv preadv64", sig!(fn(Int, Ptr, Int, Long) -> Size), |c| at_offset(c, vectors, read)),
    on_linux64("pwrite pwrite64", sig!(fn(Int, Ptr, Size, Long) -> Size), |c| at_offset(c, one_buffer, write)),
    on_linux64("pwritev pwritev64", sig!(fn(Int, Ptr, Int, Long) -> Size), |c| at_offset(c, vectors, write)),
];

fn give_count(c: &mut Call<'_>, count: usize) -> LibraryResult {
    c.give(count)
}

/// The buffer in arguments 1 and 2.
pub(crate) fn one_buffer(c: &mut Call<'_>) -> Result<Buffers, Failure> {
    Ok(vec![(c.pointer(1)?, c.size(2)?)])
}

/// The array of `iovec` in arguments 1 and 2.
fn vectors(c: &mut Call<'_>) -> Result<Buffers, Failure> {
    let (array, count) = (c.pointer(1)?, c.int(2)?);
    load_vectors(c, array, count as u64)
}

pub(crate) fn load_vectors(c: &mut Call<'_>, array: Pointer, count: u64) -> Result<Buffers, Failure> {
    if count > 1024 {
        return Err(Errno::INVAL.into());
    }
    let word = c.word_size();
    let entries = (0..count).map(|index| array.offset(index * 2 * word));
    let load = |entry: Pointer| {
        let size = u64::try_from(c.load_long(entry.offset(word))?).map_err(|_| Errno::INVAL)?;
        Ok((c.load_pointer(entry)?, size))
    };
    entries.map(load).collect()
}

pub(crate) fn total_size(buffers: &Buffers) -> u64 {
    buffers.iter().fold(0, |total, &(_, size)| total.saturating_add(size))
}

/// Fills the buffers with `bytes`, starting `skipped` bytes into them.
pub(crate) fn scatter(c: &mut Call<'_>, buffers: &Buffers, mut skipped: u64, mut bytes: &[u8]) -> Result<(), Stop> {
    for &(buffer, size) in buffers {
        let start = skipped.min(size);
        let (part, later) = bytes.split_at((size - start).min(bytes.len() as u64) as usize);
        c.write_bytes(buffer.offset(start), part)?;
        (bytes, skipped) = (later, skipped - start);
    }
    Ok(())
}

pub(crate) fn gather(c: &mut Call<'_>, buffers: &Buffers) -> Result<Vec<u8>, Stop> {
    let mut bytes = Vec::new();
    for &(buffer, size) in buffers {
        bytes.append(&mut c.outgoing_bytes(buffer, size)?);
    }
    Ok(bytes)
}

fn read(c: &mut Call<'_>, number: i32, buffers: Buffers) -> LibraryResult {
    read_then(c, number, buffers, give_count)
}

pub(super) fn read_then(c: &mut Call<'_>, number: i32, buffers: Buffers, ending: Ending) -> LibraryResult {
    let (file, limit) = (c.state.get::<Descriptors>().share(number)?, total_size(&buffers));
    if file.borrow().is_host_stream && file.borrow().flags.can_read() && limit > 0 {
        // Other threads, timers and signals go on while it waits.
        let wait = Wait::for_transfer(c, number, &file.borrow(), Direction::In);
        return retry(c, wait, move |c, _| {
            if file.borrow().events() & (event::IN | event::HUNG_UP | event::ERROR) == 0 {
                host_stream::await_change(c);
                return Err(Errno::AGAIN.into());
            }
            let bytes = read_descriptor(c, number, limit)?;
            scatter(c, &buffers, 0, &bytes)?;
            ending(c, bytes.len())
        });
    } else if file.borrow().channel().is_none() {
        // A device fills the buffers a portion at a time, so one that is too small is found before the rest is made.
        let (is_device, mut done) = (matches!(file.borrow().object, Resource::Device(_)), 0);
        loop {
            let bytes = read_descriptor(c, number, limit - done)?;
            scatter(c, &buffers, done, &bytes)?;
            done += bytes.len() as u64;
            if !is_device || bytes.is_empty() || done == limit {
                return ending(c, done as usize);
            }
        }
    }
    // The wait holds the file, so it goes on even if another thread closes the descriptor.
    let wait = Wait::for_transfer(c, number, &file.borrow(), Direction::In);
    retry(c, wait, move |c, _| {
        let bytes = read_channel(c, &file, limit)?;
        scatter(c, &buffers, 0, &bytes)?;
        ending(c, bytes.len())
    })
}

fn write(c: &mut Call<'_>, number: i32, buffers: Buffers) -> LibraryResult {
    let bytes = gather(c, &buffers)?;
    write_then(c, number, bytes, give_count)
}

pub(super) fn write_then(c: &mut Call<'_>, number: i32, bytes: Vec<u8>, ending: Ending) -> LibraryResult {
    let file = c.state.get::<Descriptors>().share(number)?;
    let Some(channel) = file.borrow().channel().filter(|_| file.borrow().flags.can_write()) else {
        let count = write_once(c, number, &bytes, Handlers::Run)?;
        return ending(c, count);
    };
    let wait = Wait::for_transfer(c, number, &file.borrow(), Direction::Out);
    let writing = Writing { signals: channel.signals_when_broken(), channel: channel.clone(), bytes: bytes.into() };
    writing.finish(c, wait, move |_, rest| Ok(channel.write(rest, Filling::ToCapacity)?), ending)
}

/// A write to a channel, which goes on until all of it is in.
#[derive(Clone)]
pub(crate) struct Writing {
    pub(crate) channel: Rc<dyn Channel>,
    pub(crate) bytes: Rc<[u8]>,
    /// Whether `EPIPE` comes with `SIGPIPE`.
    pub(crate) signals: bool,
}

impl Writing {
    /// `put` takes what it can of the bytes that are left, and gives the count.
    pub(crate) fn finish(
        self,
        c: &mut Call<'_>,
        wait: Wait,
        mut put: impl FnMut(&mut Call<'_>, &[u8]) -> Result<usize, Failure> + Clone + 'static,
        ending: Ending,
    ) -> LibraryResult {
        let mut done = 0;
        retry(c, wait, move |c, turn| {
            let (channel, is_last) = (&*self.channel, turn != Turn::Early);
            // A socket keeps its error for the next call.
            if done > 0 && channel.events() & event::HUNG_UP != 0 {
                return ending(c, done);
            }
            match put(c, &self.bytes[done..]) {
                Ok(count) => {
                    announce(c, channel);
                    done += count;
                    // Only a stream takes a part in order to take the rest later.
                    let is_over = done == self.bytes.len() || is_last || channel.room().is_none();
                    if is_over { ending(c, done) } else { Err(Errno::AGAIN.into()) }
                }
                Err(Failure::Errno(Errno::AGAIN)) if done > 0 && is_last => ending(c, done),
                Err(Failure::Errno(Errno::PIPE)) if self.signals => {
                    c.guest.acquire(channel.anchor().incoming());
                    match break_pipe(c, if done == 0 { Handlers::Run } else { Handlers::Refuse }) {
                        Failure::Errno(_) if done > 0 => ending(c, done),
                        failure => Err(failure),
                    }
                }
                Err(failure) => Err(failure),
            }
        })
    }
}

/// Runs `transfer` at the offset in argument 3, and leaves the file's position as it was.
fn at_offset(
    c: &mut Call<'_>,
    buffers: fn(&mut Call<'_>) -> Result<Buffers, Failure>,
    transfer: fn(&mut Call<'_>, i32, Buffers) -> LibraryResult,
) -> LibraryResult {
    let (number, buffers, offset) = (descriptor_argument(c, 0)?, buffers(c)?, c.integer(3)?);
    from_offset(c, number, offset, |c| transfer(c, number, buffers))
}

/// Runs `transfer` with a file's position at `offset`, and then puts that back.
pub(super) fn from_offset<T>(
    c: &mut Call<'_>,
    number: i32,
    offset: i64,
    transfer: impl FnOnce(&mut Call<'_>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (offset, file) = (seek_from(offset, 0)?, c.state.get::<Descriptors>().share(number)?);
    if file.borrow().channel().is_some() {
        return Err(Errno::SPIPE.into());
    }
    let position = file.borrow_mut().seek(SeekFrom::Current(0))?;
    file.borrow_mut().seek(offset)?;
    let outcome = transfer(c);
    file.borrow_mut().seek(SeekFrom::Start(position))?;
    outcome
}
