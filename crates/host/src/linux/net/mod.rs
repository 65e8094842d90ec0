//! Sockets: Unix ones, and TCP and UDP over loopback. They exist only inside llvet, which opens none on the host.

pub(crate) mod address;
mod connection;
pub(crate) mod messages;
mod naming;
mod network;
mod options;
mod queue;
mod socket;

use std::rc::Rc;

use self::address::Family;
use self::network::Network;
use self::socket::{Socket, Style};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::channel::{Direction, channel_argument, open_channel};
use crate::linux::fs::descriptor::{Descriptors, OpenFlags, Resource};
use crate::linux::fs::waiting::Wait;
use crate::linux::process::process_id;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    FUNCTIONS,
    connection::FUNCTIONS,
    messages::FUNCTIONS,
    naming::FUNCTIONS,
    options::FUNCTIONS,
];

/// The flags that a new descriptor of a socket may have.
const OPEN_FLAGS: i32 = OpenFlags::NON_BLOCKING | OpenFlags::CLOSE_ON_EXEC;

const FUNCTIONS: Table = &[
    on_linux64("socket", sig!(fn(Int, Int, Int) -> Int), |c| {
        let (socket, flags) = (create(c)?, c.int(1)? & OPEN_FLAGS);
        let number = open_channel(c, socket, flags)?;
        c.give(number)
    }),
    on_linux64("socketpair", sig!(fn(Int, Int, Int, Ptr) -> Int), socketpair),
];

/// The socket that the first three arguments describe.
fn create(c: &mut Call<'_>) -> Result<Rc<Socket>, Failure> {
    const RAW: i32 = 3;
    let (family, style, protocol) = (c.int(0)?, c.int(1)? & !OPEN_FLAGS, c.int(2)?);
    let known = match (Family::numbered(family), style, protocol) {
        _ if !(0..=10).contains(&style) => return Err(Errno::INVAL.into()),
        _ if !(1..46).contains(&family) => return Err(Errno::AFNOSUPPORT.into()),
        (Some(family @ Family::Unix), 1, 0 | 1) => (family, Style::Stream),
        (Some(family @ Family::Unix), 2 | RAW, 0 | 1) => (family, Style::Datagrams),
        (Some(family @ Family::Unix), 5, 0 | 1) => (family, Style::Packets),
        (Some(Family::Unix), _, 0 | 1) => return Err(Errno::SOCKTNOSUPPORT.into()),
        (Some(Family::Unix), ..) | (Some(_), 1, 17) | (Some(_), 2, 6) => return Err(Errno::PROTONOSUPPORT.into()),
        (Some(family), 1, 0 | 6) => (family, Style::Stream),
        (Some(family), 2, 0 | 17) => (family, Style::Datagrams),
        // Only root may have one.
        (Some(_), RAW, 1..=255) => return Err(Errno::PERM.into()),
        _ => {
            return Err(c.unsupported(format_args!("of family {family}, type {style} and protocol {protocol}")).into());
        }
    };
    Ok(Socket::new(c, known.0, known.1))
}

fn socketpair(c: &mut Call<'_>) -> LibraryResult {
    c.guest.outside_effect()?;
    let (pair, flags, result) = ([create(c)?, create(c)?], c.int(1)? & OPEN_FLAGS, c.pointer(3)?);
    if pair[0].family != Family::Unix {
        return Err(Errno::OPNOTSUPP.into());
    }
    for (socket, peer) in pair.iter().zip(pair.iter().rev()) {
        socket.link_to(peer);
        socket.state.borrow_mut().peer_process = Some(process_id(c));
    }
    let ends = pair.map(|socket| (Resource::Channel(socket), OpenFlags(flags | OpenFlags::READ_WRITE)));
    let [first, second] = c.state.get_mut::<Descriptors>().open_pair(ends)?;
    c.store_int(result, first)?;
    c.store_int(result.offset(4), second)?;
    c.give(0)
}

/// The socket that argument 0 is a descriptor of.
fn socket_argument(c: &mut Call<'_>) -> Result<Rc<Socket>, Failure> {
    Network::of(c);
    channel_argument(c, 0, Errno::NOTSOCK)
}

/// How the socket of argument 0 waits.
fn wait_of_argument(c: &mut Call<'_>, direction: Direction) -> Result<Wait, Failure> {
    let number = c.int(0)?;
    let file = c.state.get::<Descriptors>().get(number)?;
    Ok(Wait::for_transfer(c, number, &file, direction))
}
