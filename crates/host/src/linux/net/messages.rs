//! `send`, `recv` and their kin, and the passing of descriptors.

use std::rc::Rc;

use llvet_machine::Pointer;

use super::address::{Address, AddressResult, Family, load_address};
use super::naming::{address_argument, destination, ensure_bound, find_named};
use super::options::SOCKET;
use super::queue::{PassedFile, Reading, Received};
use super::socket::{Socket, Style};
use super::{socket_argument, wait_of_argument};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::channel::{Channel, Direction, Filling};
use crate::linux::fs::descriptor::Descriptors;
use crate::linux::fs::transfer::{Buffers, Writing, gather, load_vectors, one_buffer, scatter, total_size};
use crate::linux::fs::waiting::{Turn, Wait, acknowledge, retry};
use crate::linux::process::{MAX_DESCRIPTORS, note_received};

const PEEK: i32 = 2;
const CONTROL_TRUNCATED: i32 = 8;
const TRUNCATED: i32 = 0x20;
const DO_NOT_WAIT: i32 = 0x40;
const WAIT_FOR_ALL: i32 = 0x100;
const NO_SIGNAL: i32 = 0x4000;
const MORE: i32 = 0x8000;
const CLOSE_ON_EXEC: i32 = 0x4000_0000;
/// `MSG_DONTROUTE`, `MSG_EOR` and `MSG_CONFIRM`, which mean nothing over loopback.
const HARMLESS: i32 = 0x4 | 0x80 | 0x800;

// The offsets in `struct msghdr`, which starts with the address.
const ADDRESS_SIZE: u64 = 8;
const VECTORS: u64 = 16;
const VECTOR_COUNT: u64 = 24;
const CONTROL: u64 = 32;
const CONTROL_SIZE: u64 = 40;
const FLAGS: u64 = 48;

/// The size of `struct cmsghdr`: a length, a level and a type.
const CONTROL_HEADER: u64 = 16;
/// `SCM_RIGHTS`.
const RIGHTS: i32 = 1;
const MOST_FILES_IN_A_MESSAGE: usize = 253;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("send", sig!(fn(Int, Ptr, Size, Int) -> Size), |c| {
        let (socket, buffers, flags) = (socket_argument(c)?, one_buffer(c)?, c.int(3)?);
        send(c, socket, &buffers, flags, None, Vec::new())
    })
    .calling_back(),
    on_linux64("sendto", sig!(fn(Int, Ptr, Size, Int, Ptr, Int) -> Size), |c| {
        let (socket, buffers, flags) = (socket_argument(c)?, one_buffer(c)?, c.int(3)?);
        let is_addressed = !c.pointer(4)?.is_null() && c.int(5)? != 0 && !socket.is_tcp();
        let to = is_addressed.then(|| address_argument(c, &socket, 4)).transpose()?;
        send(c, socket, &buffers, flags, to, Vec::new())
    })
    .calling_back(),
    on_linux64("sendmsg", sig!(fn(Int, Ptr, Int) -> Size), sendmsg).calling_back(),
    on_linux64("recv", sig!(fn(Int, Ptr, Size, Int) -> Size), |c| recv(c, 3)).calling_back(),
    on_linux64("recvfrom", sig!(fn(Int, Ptr, Size, Int, Ptr, Ptr) -> Size), |c| recvfrom(c, 3)).calling_back(),
    on_linux64("recvmsg", sig!(fn(Int, Ptr, Int) -> Size), recvmsg).calling_back(),
    on_linux64("__cmsg_nxthdr", sig!(fn(Ptr, Ptr) -> Ptr), next_control_entry),
];

/// How a transfer with these flags waits. Refuses any flag that is not among `known`.
fn wait_with_flags(c: &mut Call<'_>, direction: Direction, flags: i32, known: i32) -> Result<Wait, Failure> {
    let unknown = flags & !(known | DO_NOT_WAIT | NO_SIGNAL | HARMLESS);
    if unknown != 0 {
        return Err(c.unsupported(format_args!("with flags {unknown:#x} on this socket")).into());
    }
    let wait = wait_of_argument(c, direction)?;
    Ok(if flags & DO_NOT_WAIT == 0 { wait } else { Wait { deadline: Wait::NEVER_WAITS, ..wait } })
}

fn send(
    c: &mut Call<'_>,
    socket: Rc<Socket>,
    buffers: &Buffers,
    flags: i32,
    to: Option<Address>,
    mut files: Vec<PassedFile>,
) -> LibraryResult {
    // With `MSG_MORE`, UDP would join several calls into one datagram.
    let wait = wait_with_flags(c, Direction::Out, flags, if socket.is_udp() { 0 } else { MORE })?;
    let (bytes, signals) = (gather(c, buffers)?.into(), socket.signals_when_broken() && flags & NO_SIGNAL == 0);
    let writing = Writing { channel: socket.clone(), bytes, signals };
    let put = move |c: &mut Call<'_>, bytes: &[u8]| {
        let count = match &to {
            Some(to) if socket.style != Style::Packets => send_to(c, &socket, to, bytes, &files)?,
            _ => socket.send(bytes, &files, Filling::ToCapacity)?,
        };
        files.clear();
        Ok(count)
    };
    writing.finish(c, wait, put, |c, count| c.give(count))
}

fn send_to(
    c: &mut Call<'_>,
    socket: &Rc<Socket>,
    to: &Address,
    bytes: &[u8],
    files: &[PassedFile],
) -> Result<usize, Failure> {
    let (receiver, count) = match to {
        Address::Internet(to) if to.port() == 0 => {
            return Err(ensure_bound(socket).err().unwrap_or(Errno::INVAL).into());
        }
        &Address::Internet(to) => {
            let to = destination(c, socket, to)?;
            (socket.network.udp_receiver(socket, to), socket.send_udp(bytes, to)?)
        }
        Address::Unix(_) if socket.style == Style::Stream => {
            return Err(if socket.state.borrow().remote.is_some() { Errno::ISCONN } else { Errno::OPNOTSUPP }.into());
        }
        Address::Unix(name) => {
            let receiver = find_named(c, socket, name)?;
            receiver.add_sender(socket);
            let count = socket.send_message(&receiver, bytes, files, Filling::ToCapacity)?;
            (Some(receiver), count)
        }
    };
    if let Some(receiver) = receiver {
        c.guest.release(receiver.anchor.incoming());
    }
    Ok(count)
}

fn buffers_of(c: &mut Call<'_>, header: Pointer) -> Result<Buffers, Failure> {
    match (c.load_pointer(header.offset(VECTORS))?, c.load_long(header.offset(VECTOR_COUNT))? as u64) {
        (_, 1025..) => Err(Errno::MSGSIZE.into()),
        (array, count) => load_vectors(c, array, count),
    }
}

fn sendmsg(c: &mut Call<'_>) -> LibraryResult {
    let (socket, header, flags) = (socket_argument(c)?, c.pointer(1)?, c.int(2)?);
    let (address, buffers) = (c.load_pointer(header)?, buffers_of(c, header)?);
    let size = if address.is_null() || socket.is_tcp() { 0 } else { c.load_int(header.offset(ADDRESS_SIZE))? };
    let to = (size != 0).then(|| load_address(c, socket.family, address, size)).transpose()?;
    let files = load_files(c, &socket, header)?;
    send(c, socket, &buffers, flags, to, files)
}

/// `CMSG_NXTHDR`: the entry after this one, if the control data has room for its header.
fn next_control_entry(c: &mut Call<'_>) -> LibraryResult {
    let (header, entry) = (c.pointer(0)?, c.pointer(1)?);
    let (start, size) = (c.load_pointer(header.offset(CONTROL))?, c.load_long(header.offset(CONTROL_SIZE))? as u64);
    let (length, room) = (c.load_long(entry)? as u64, start.address.wrapping_add(size).wrapping_sub(entry.address));
    let fits = |step: &u64| length >= CONTROL_HEADER && room.saturating_sub(*step) >= CONTROL_HEADER;
    c.give(length.checked_next_multiple_of(8).filter(fits).map_or(Pointer::NULL, |step| entry.offset(step)))
}

/// The files in a message's control data.
fn load_files(c: &mut Call<'_>, socket: &Socket, header: Pointer) -> Result<Vec<PassedFile>, Failure> {
    let (size, token) = (c.load_long(header.offset(CONTROL_SIZE))? as u64, &socket.network.passed_files);
    let (mut files, mut offset) = (Vec::new(), 0);
    while size.saturating_sub(offset) >= CONTROL_HEADER {
        let entry = c.load_pointer(header.offset(CONTROL))?.offset(offset);
        let length = c.load_long(entry)? as u64;
        if length < CONTROL_HEADER || length > size - offset {
            return Err(Errno::INVAL.into());
        }
        let (level, kind) = (c.load_int(entry.offset(8))?, c.load_int(entry.offset(12))?);
        if (level, kind) != (SOCKET, RIGHTS) || socket.family != Family::Unix {
            return Err(c.unsupported(format_args!("with control data of type {kind} at level {level}")).into());
        }
        for index in 0..(length - CONTROL_HEADER) / 4 {
            if files.len() == MOST_FILES_IN_A_MESSAGE {
                return Err(Errno::INVAL.into());
            } else if Rc::strong_count(token) > MAX_DESCRIPTORS as usize {
                return Err(Errno::TOOMANYREFS.into());
            }
            let number = c.load_int(entry.offset(CONTROL_HEADER + 4 * index))?;
            files.push((c.state.get::<Descriptors>().share(number)?, token.clone()));
        }
        offset += length.next_multiple_of(8);
    }
    Ok(files)
}

/// Receives into the buffers. `describe` then stores what else the caller wants to know.
fn receive(
    c: &mut Call<'_>,
    buffers: Buffers,
    flags: i32,
    describe: impl Fn(&mut Call<'_>, &Socket, Received) -> Result<(), Failure> + Clone + 'static,
) -> LibraryResult {
    let (socket, size) = (socket_argument(c)?, total_size(&buffers) as usize);
    let (is_stream, peeks) = (socket.style == Style::Stream, flags & PEEK != 0);
    let known = PEEK | CLOSE_ON_EXEC | if is_stream { 0 } else { TRUNCATED };
    let wait = wait_with_flags(c, Direction::In, flags, known | if is_stream && peeks { 0 } else { WAIT_FOR_ALL })?;
    let wants_all = is_stream && flags & WAIT_FOR_ALL != 0;
    let mut done = 0;
    retry(c, wait, move |c, turn| {
        loop {
            let state = socket.state.borrow();
            // An error is kept for the next call.
            let is_cut_short = done > 0 && state.inbox.is_empty() && (turn != Turn::Early || state.reading_is_shut);
            drop(state);
            let reading = Reading { limit: size - done, peeks, blocks: wait.deadline != Wait::NEVER_WAITS };
            let received = match if is_cut_short { Ok(Received::default()) } else { socket.receive(reading) } {
                Err(Errno::AGAIN) => return Err(Errno::AGAIN.into()),
                received => {
                    acknowledge(c, &*socket);
                    received?
                }
            };
            note_received(c, &received.bytes);
            scatter(c, &buffers, done as u64, &received.bytes)?;
            done += received.bytes.len();
            if !wants_all || done == size || received.bytes.is_empty() || !received.files.is_empty() {
                let count = if flags & TRUNCATED == 0 { done } else { received.full_size };
                describe(c, &socket, received)?;
                return c.give(count);
            }
        }
    })
}

fn store_sender(c: &mut Call<'_>, result: AddressResult, socket: &Socket, received: &Received) -> Result<(), Failure> {
    if result.buffer.is_null() {
        return Ok(());
    }
    result.store(c, &received.sender.as_ref().map_or(Vec::new(), |sender| sender.encode(socket.family)))
}

/// `recv`, whose flags are the argument with this index.
pub(crate) fn recv(c: &mut Call<'_>, index: usize) -> LibraryResult {
    let (buffers, flags) = (one_buffer(c)?, c.int(index)?);
    receive(c, buffers, flags, |_, _, _| Ok(()))
}

/// The same for `recvfrom`.
pub(crate) fn recvfrom(c: &mut Call<'_>, index: usize) -> LibraryResult {
    let (buffers, flags, result) = (one_buffer(c)?, c.int(index)?, AddressResult::from_arguments(c, index + 1)?);
    receive(c, buffers, flags, move |c, socket, received| store_sender(c, result, socket, &received))
}

fn recvmsg(c: &mut Call<'_>) -> LibraryResult {
    let (header, flags) = (c.pointer(1)?, c.int(2)?);
    let sender = AddressResult { buffer: c.load_pointer(header)?, size: header.offset(ADDRESS_SIZE) };
    let buffers = buffers_of(c, header)?;
    receive(c, buffers, flags, move |c, socket, received| {
        store_sender(c, sender, socket, &received)?;
        let is_truncated = received.full_size > received.bytes.len();
        let has_lost_files = !store_files(c, header, received.files, flags & CLOSE_ON_EXEC != 0)?;
        let losses = (i32::from(is_truncated) * TRUNCATED) | (i32::from(has_lost_files) * CONTROL_TRUNCATED);
        Ok(c.store_int(header.offset(FLAGS), flags & CLOSE_ON_EXEC | losses)?)
    })
}

/// Gives descriptors to the files that fit in a message's control data, and says whether all did.
fn store_files(
    c: &mut Call<'_>,
    header: Pointer,
    files: Vec<PassedFile>,
    closes_on_exec: bool,
) -> Result<bool, Failure> {
    let (passed, mut count) = (files.len(), 0);
    let room = if passed == 0 { 0 } else { c.load_long(header.offset(CONTROL_SIZE))? as u64 };
    for (file, _) in files.into_iter().take((room.saturating_sub(CONTROL_HEADER) / 4) as usize) {
        let Ok(number) = c.state.get_mut::<Descriptors>().adopt(file, closes_on_exec) else { break };
        let entry = c.load_pointer(header.offset(CONTROL))?;
        c.store_int(entry.offset(CONTROL_HEADER + 4 * count), number)?;
        count += 1;
        let fields = [(0, 8, (CONTROL_HEADER + 4 * count) as i64), (8, 4, SOCKET.into()), (12, 4, RIGHTS.into())];
        c.write_record(entry, CONTROL_HEADER, &fields)?;
    }
    let used = if count == 0 { 0 } else { (CONTROL_HEADER + 4 * count).next_multiple_of(8).min(room) };
    c.store_long(header.offset(CONTROL_SIZE), used as i64)?;
    Ok(count as usize == passed)
}
