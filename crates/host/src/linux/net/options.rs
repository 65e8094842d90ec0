//! `setsockopt` and `getsockopt`.
//!
//! An option is here if llvet acts on it, or if it changes nothing that a program can see over loopback.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use llvet_machine::Pointer;

use super::address::Family;
use super::socket::{Link, Socket};
use super::socket_argument;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::{SECOND, load_time};
use crate::linux::fs::channel::{Direction, event};
use crate::linux::fs::waiting::wake_all;
use crate::linux::process::{Owner, own_numbers};

/// A level and a number.
type Name = (i32, i32);

const IP: i32 = 0;
pub(super) const SOCKET: i32 = 1;
const TCP: i32 = 6;
const IPV6: i32 = 41;

const REUSE_ADDRESS: Name = (SOCKET, 2);
const TYPE: Name = (SOCKET, 3);
const ERROR: Name = (SOCKET, 4);
const SEND_BUFFER: Name = (SOCKET, 7);
const RECEIVE_BUFFER: Name = (SOCKET, 8);
const LINGER: Name = (SOCKET, 13);
const REUSE_PORT: Name = (SOCKET, 15);
const PEER_CREDENTIALS: Name = (SOCKET, 17);
const RECEIVE_TIMEOUT: Name = (SOCKET, 20);
const SEND_TIMEOUT: Name = (SOCKET, 21);
const IS_LISTENING: Name = (SOCKET, 30);
const PROTOCOL: Name = (SOCKET, 38);
const FAMILY: Name = (SOCKET, 39);
const ONLY_VERSION_6: Name = (IPV6, 26);

/// Those that are on or off: also `SO_DONTROUTE`, `SO_BROADCAST`, `SO_KEEPALIVE`, `SO_OOBINLINE` and `TCP_NODELAY`.
const SWITCHES: [Name; 8] =
    [REUSE_ADDRESS, REUSE_PORT, ONLY_VERSION_6, (SOCKET, 5), (SOCKET, 6), (SOCKET, 9), (SOCKET, 10), (TCP, 1)];

/// Those that are only kept, each with its first value and its range.
const NUMBERS: [(Name, i32, RangeInclusive<i32>); 6] = [
    ((IP, 2), 64, 1..=255),       // IP_TTL
    ((IPV6, 16), 64, 0..=255),    // IPV6_UNICAST_HOPS
    ((TCP, 4), 7200, 1..=32767),  // TCP_KEEPIDLE
    ((TCP, 5), 75, 1..=32767),    // TCP_KEEPINTVL
    ((TCP, 6), 9, 1..=127),       // TCP_KEEPCNT
    ((TCP, 18), 0, 0..=i32::MAX), // TCP_USER_TIMEOUT
];

/// The size that a buffer starts with, and the most that a program may ask for.
const USUAL_BUFFER: usize = 212_992;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("setsockopt", sig!(fn(Int, Int, Int, Ptr, Int) -> Int), set),
    on_linux64("getsockopt", sig!(fn(Int, Int, Int, Ptr, Ptr) -> Int), get),
];

/// What the program has set. A connection that is accepted starts with those of its listener.
#[derive(Clone, Default)]
pub(super) struct Options {
    values: BTreeMap<Name, i32>,
    /// Whether it is on, and its seconds.
    linger: (bool, i32),
    /// For each [`Direction`], in nanoseconds.
    timeouts: [Option<u64>; 2],
}

impl Options {
    fn is_on(&self, name: Name) -> bool {
        self.values.get(&name) == Some(&1)
    }

    pub(super) fn reuses_address(&self) -> bool {
        self.is_on(REUSE_ADDRESS)
    }

    pub(super) fn reuses_port(&self) -> bool {
        self.is_on(REUSE_PORT)
    }

    pub(super) fn is_only_version_6(&self) -> bool {
        self.is_on(ONLY_VERSION_6)
    }

    pub(super) fn closes_abruptly(&self) -> bool {
        self.linger == (true, 0)
    }

    pub(super) fn timeout(&self, direction: Direction) -> Option<u64> {
        self.timeouts[direction as usize]
    }

    fn buffer(&self, name: Name, for_tcp: usize, socket: &Socket) -> usize {
        self.values.get(&name).map_or(if socket.is_tcp() { for_tcp } else { USUAL_BUFFER }, |&size| size as usize)
    }

    pub(super) fn send_buffer(&self, socket: &Socket) -> usize {
        self.buffer(SEND_BUFFER, 16384, socket)
    }

    fn receive_buffer(&self, socket: &Socket) -> usize {
        self.buffer(RECEIVE_BUFFER, 131_072, socket)
    }

    /// How much may wait between `sender`, whose options these are, and a receiver.
    pub(super) fn capacity(&self, receiver: &Self, sender: &Socket) -> usize {
        /// About what TCP grows its buffer to over loopback, unless the program has chosen a size.
        const GROWN: usize = 2_500_000;
        match sender.family {
            Family::Unix => self.send_buffer(sender),
            _ if sender.is_udp() => receiver.receive_buffer(sender),
            _ => self.buffer(SEND_BUFFER, GROWN, sender) + receiver.receive_buffer(sender),
        }
    }
}

/// The name in arguments 1 and 2, if the socket has its level.
fn name_argument(c: &mut Call<'_>, socket: &Socket) -> Result<Name, Failure> {
    let (level, number) = (c.int(1)?, c.int(2)?);
    match level {
        SOCKET => Ok((level, number)),
        _ if socket.family == Family::Unix => Err(Errno::OPNOTSUPP.into()),
        TCP if socket.is_tcp() => Ok((level, number)),
        IPV6 if socket.family == Family::Version6 => Ok((level, number)),
        IP => Ok((level, number)),
        _ => Err(unknown(c, (level, number))),
    }
}

fn unknown(c: &mut Call<'_>, (level, number): Name) -> Failure {
    c.unsupported(format_args!("of option {number} at level {level}")).into()
}

fn direction_of(timeout: Name) -> Direction {
    if timeout == RECEIVE_TIMEOUT { Direction::In } else { Direction::Out }
}

/// `None` is for ever, which a `timeval` of zero stands for.
fn load_timeout(c: &mut Call<'_>, record: Pointer) -> Result<Option<u64>, Failure> {
    match load_time(c, record, 1000) {
        Err(Failure::Errno(_)) => Err(Errno::DOM.into()),
        loaded => Ok(loaded?.map_or(Some(0), |time| (time > 0).then_some(time))),
    }
}

fn set(c: &mut Call<'_>) -> LibraryResult {
    let socket = socket_argument(c)?;
    let (name, record) = (name_argument(c, &socket)?, c.pointer(3)?);
    let needed = match name {
        LINGER => 8,
        RECEIVE_TIMEOUT | SEND_TIMEOUT => 16,
        _ => 4,
    };
    if c.int(4)? < needed {
        return Err(if name.0 == IP { unknown(c, name) } else { Errno::INVAL.into() });
    }
    let (value, state) = (c.load_int(record)?, &mut *socket.state.borrow_mut());
    let options = &mut state.options;
    match name {
        LINGER if value == 0 => options.linger.0 = false,
        LINGER => options.linger = (true, c.load_int(record.offset(4))?),
        RECEIVE_TIMEOUT | SEND_TIMEOUT => options.timeouts[direction_of(name) as usize] = load_timeout(c, record)?,
        // Linux doubles a size, to leave room for its own records.
        SEND_BUFFER | RECEIVE_BUFFER => {
            let least = if name == SEND_BUFFER { 4608 } else { 2304 };
            options.values.insert(name, ((value as u32).min(USUAL_BUFFER as u32) as i32 * 2).max(least));
            socket.anchor.notify(event::WRITABLE);
            wake_all(c);
        }
        ONLY_VERSION_6 if state.local.is_some() => return Err(Errno::INVAL.into()),
        TYPE | ERROR | IS_LISTENING | PROTOCOL | FAMILY => return Err(Errno::NOPROTOOPT.into()),
        _ if SWITCHES.contains(&name) => drop(options.values.insert(name, (value != 0).into())),
        _ => match NUMBERS.iter().find(|(known, ..)| *known == name).ok_or_else(|| unknown(c, name))? {
            (.., range) if range.contains(&value) => drop(options.values.insert(name, value)),
            _ if value == -1 && name.0 != TCP => drop(options.values.remove(&name)),
            _ => return Err(Errno::INVAL.into()),
        },
    }
    c.give(0)
}

fn value_of(socket: &Socket, name: Name, own: Owner) -> Option<Vec<u8>> {
    const UDP: i32 = 17;
    let state = &mut *socket.state.borrow_mut();
    let options = &state.options;
    let numbers = match name {
        TYPE => vec![socket.style as i32],
        FAMILY => vec![socket.family as i32],
        PROTOCOL if socket.family == Family::Unix => vec![0],
        PROTOCOL => vec![if socket.is_tcp() { TCP } else { UDP }],
        ERROR => vec![state.error.take().map_or(0, |error| error.0)],
        IS_LISTENING => vec![matches!(state.link, Link::Listening { .. }).into()],
        SEND_BUFFER => vec![options.send_buffer(socket) as i32],
        RECEIVE_BUFFER => vec![options.receive_buffer(socket) as i32],
        LINGER => vec![options.linger.0.into(), options.linger.1],
        PEER_CREDENTIALS => state.peer_process.map_or(vec![0, -1, -1], |it| vec![it, own.user, own.group]),
        RECEIVE_TIMEOUT | SEND_TIMEOUT => {
            let time = options.timeout(direction_of(name)).unwrap_or(0);
            return Some([time / SECOND, time % SECOND / 1000].map(u64::to_le_bytes).concat());
        }
        _ if SWITCHES.contains(&name) => vec![options.is_on(name).into()],
        _ => {
            let (_, first, _) = NUMBERS.iter().find(|(known, ..)| *known == name)?;
            vec![*options.values.get(&name).unwrap_or(first)]
        }
    };
    Some(numbers.into_iter().flat_map(i32::to_le_bytes).collect())
}

fn get(c: &mut Call<'_>) -> LibraryResult {
    let socket = socket_argument(c)?;
    let (name, result, size) = (name_argument(c, &socket)?, c.pointer(3)?, c.pointer(4)?);
    let room = usize::try_from(c.load_int(size)?).map_err(|_| Errno::INVAL)?;
    let mut bytes = value_of(&socket, name, own_numbers(c)).ok_or_else(|| unknown(c, name))?;
    bytes.truncate(room);
    c.write_bytes(result, &bytes)?;
    c.store_int(size, bytes.len() as i32)?;
    c.give(0)
}
