//! Making and ending connections.

use std::net::SocketAddr;
use std::rc::Rc;

use super::address::{Address, AddressResult, Family};
use super::naming::{address_argument, destination, ensure_bound, find_named};
use super::network::Key;
use super::queue::Reading;
use super::socket::{Link, Socket, State, Style};
use super::{OPEN_FLAGS, socket_argument, wait_of_argument};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::channel::{Direction, event, open_channel};
use crate::linux::fs::descriptor::Descriptors;
use crate::linux::fs::waiting::{Turn, Wait, acknowledge, announce, retry, wake_all};
use crate::linux::process::process_id;

/// `SOMAXCONN`.
const LONGEST_BACKLOG: u32 = 4096;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("listen", sig!(fn(Int, Int) -> Int), listen),
    on_linux64("connect", sig!(fn(Int, Ptr, Int) -> Int), connect).calling_back(),
    on_linux64("accept", sig!(fn(Int, Ptr, Ptr) -> Int), |c| accept(c, 0)).calling_back(),
    on_linux64("accept4", sig!(fn(Int, Ptr, Ptr, Int) -> Int), |c| match c.int(3)? {
        flags if flags & !OPEN_FLAGS == 0 => accept(c, flags),
        _ => Err(Errno::INVAL.into()),
    })
    .calling_back(),
    on_linux64("shutdown", sig!(fn(Int, Int) -> Int), shutdown),
];

fn listen(c: &mut Call<'_>) -> LibraryResult {
    let (socket, backlog) = (socket_argument(c)?, (c.int(1)? as u32).min(LONGEST_BACKLOG) as usize);
    if socket.style == Style::Datagrams {
        return Err(Errno::OPNOTSUPP.into());
    }
    ensure_bound(&socket)?;
    if let Some(address) = socket.internet_address().filter(|_| matches!(socket.state.borrow().link, Link::None)) {
        socket.network.check_free(&socket, address)?;
    }
    let state = &mut *socket.state.borrow_mut();
    match &mut state.link {
        Link::Listening { backlog: old, process, .. } => (*old, *process) = (backlog, process_id(c)),
        Link::None if state.local.is_some() && !state.is_connecting => {
            state.link = Link::Listening { backlog, process: process_id(c), pending: Default::default() };
        }
        _ => return Err(Errno::INVAL.into()),
    }
    wake_all(c);
    c.give(0)
}

fn connect(c: &mut Call<'_>) -> LibraryResult {
    let socket = socket_argument(c)?;
    let (address, wait) = (address_argument(c, &socket, 1)?, wait_of_argument(c, Direction::Out)?);
    let wait = Wait { what: "a connection of", ..wait };
    match address {
        Address::Internet(to) if socket.is_tcp() => return connect_tcp(c, socket, to, wait),
        Address::Internet(to) => {
            let to = destination(c, &socket, to)?;
            settle_addresses(&socket, to);
        }
        Address::Unix(name) if socket.style == Style::Datagrams => {
            let peer = find_named(c, &socket, &name)?;
            if !peer.accepts_from(&socket) {
                return Err(Errno::PERM.into());
            }
            // What an earlier peer sent is discarded.
            let had_other =
                matches!(&socket.state.borrow().link, Link::Connected(old) if old.as_ptr() != Rc::as_ptr(&peer));
            while had_other && socket.receive(Reading { limit: 0, peeks: false, blocks: false }).is_ok() {}
            wake_all(c);
            socket.link_to(&peer);
        }
        Address::Unix(name) => return retry(c, wait, move |c, _| connect_unix(c, &socket, &name)),
    }
    c.give(0)
}

/// Fixes both addresses of a socket of IP.
fn settle_addresses(socket: &Socket, to: SocketAddr) {
    let source = socket.source_towards(to);
    let state = &mut *socket.state.borrow_mut();
    (state.local, state.remote) = (source.map(Address::Internet), Some(Address::Internet(to)));
}

/// Fails unless a socket can take another connection now.
fn check_accepting(listener: &Socket) -> Result<(), Errno> {
    let state = listener.state.borrow();
    match &state.link {
        Link::Listening { .. } if state.reading_is_shut && !listener.is_tcp() => Err(Errno::CONNREFUSED),
        Link::Listening { backlog, pending, .. } if pending.len() > *backlog => Err(Errno::AGAIN),
        Link::Listening { .. } => Ok(()),
        _ => Err(Errno::CONNREFUSED),
    }
}

/// Puts a new connection in a listener's queue. `name` gives the server's end its address.
fn join(c: &mut Call<'_>, client: &Rc<Socket>, listener: &Socket, name: impl FnOnce(&Rc<Socket>)) {
    let server = Socket::new(c, listener.family, listener.style);
    if listener.is_tcp() {
        server.state.borrow_mut().options = listener.state.borrow().options.clone();
    } else if let Link::Listening { process, .. } = listener.state.borrow().link {
        client.state.borrow_mut().peer_process = Some(process);
        server.state.borrow_mut().peer_process = Some(process_id(c));
    }
    name(&server);
    client.link_to(&server);
    server.link_to(client);
    if let Link::Listening { pending, .. } = &mut listener.state.borrow_mut().link {
        pending.push_back(server);
    }
    client.anchor.notify(event::ANY);
    listener.anchor.notify(event::READABLE);
    announce(c, listener);
}

fn connect_unix(c: &mut Call<'_>, socket: &Rc<Socket>, name: &[u8]) -> LibraryResult {
    let listener = find_named(c, socket, name)?;
    check_accepting(&listener)?;
    match socket.state.borrow().link {
        Link::None => {}
        Link::Connected(_) => return Err(Errno::ISCONN.into()),
        Link::Listening { .. } => return Err(Errno::INVAL.into()),
    }
    join(c, socket, &listener, |server| server.state.borrow_mut().local = listener.state.borrow().local.clone());
    c.give(0)
}

/// What `connect` says after one that gave `EINPROGRESS`. A socket that failed can then be used again.
fn outcome_of_connecting(socket: &Socket) -> Result<(), Errno> {
    let state = &mut *socket.state.borrow_mut();
    state.is_connecting = false;
    if !state.is_closed() {
        return Ok(());
    }
    let error = state.error.unwrap_or(Errno::CONNABORTED);
    *state = State { local: state.local.take(), options: state.options.clone(), ..State::default() };
    Err(error)
}

fn connect_tcp(c: &mut Call<'_>, socket: Rc<Socket>, to: SocketAddr, wait: Wait) -> LibraryResult {
    if socket.state.borrow().was_shut_unconnected {
        return Err(c.unsupported(format_args!("after `shutdown` of a socket that had no connection")).into());
    } else if socket.state.borrow().is_connecting {
        outcome_of_connecting(&socket)?;
        return c.give(0);
    } else if !matches!(socket.state.borrow().link, Link::None) {
        return Err(Errno::ISCONN.into());
    }
    let (to, blocks) = (destination(c, &socket, to)?, wait.deadline != Wait::NEVER_WAITS);
    retry(c, wait, move |c, turn| match try_tcp(c, &socket, to) {
        Ok(()) if blocks => c.give(0),
        Err(Errno::AGAIN) if turn != Turn::Early => Err(refuse_full_backlog(c)),
        Err(errno) if blocks => Err(errno.into()),
        // Linux always leaves the outcome for later.
        outcome => {
            socket.change(|state| {
                state.is_connecting = true;
                if let Err(errno) = outcome {
                    state.error = Some(errno);
                    (state.reading_is_shut, state.writing_is_shut, state.is_reset) = (true, true, true);
                }
            });
            wake_all(c);
            Err(Errno::INPROGRESS.into())
        }
    })
}

fn refuse_full_backlog(c: &mut Call<'_>) -> Failure {
    c.unsupported(format_args!("that must go on in the background until a listener's queue has room")).into()
}

fn try_tcp(c: &mut Call<'_>, socket: &Rc<Socket>, to: SocketAddr) -> Result<(), Errno> {
    let (network, port) = (&socket.network, socket.internet_address().map_or(0, |own| own.port()));
    let listener = network.listener(to, port).ok_or(Errno::CONNREFUSED)?;
    check_accepting(&listener)?;
    join(c, socket, &listener, |server| {
        settle_addresses(socket, to);
        network.register(Key::Tcp(to.port()), server, Address::Internet(to));
    });
    Ok(())
}

fn accept(c: &mut Call<'_>, flags: i32) -> LibraryResult {
    let (listener, result) = (socket_argument(c)?, AddressResult::from_arguments(c, 1)?);
    let wait = Wait { what: "a connection to", ..wait_of_argument(c, Direction::In)? };
    if listener.style == Style::Datagrams {
        return Err(Errno::OPNOTSUPP.into());
    }
    retry(c, wait, move |c, turn| {
        c.state.get::<Descriptors>().first_free(0)?;
        let mut state = listener.state.borrow_mut();
        let is_over = state.reading_is_shut && turn != Turn::Late && !listener.is_tcp();
        let Link::Listening { pending, .. } = &mut state.link else { return Err(Errno::INVAL.into()) };
        let connection = pending.pop_front().ok_or(if is_over { Errno::INVAL } else { Errno::AGAIN })?;
        drop(state);
        acknowledge(c, &*listener);
        if let Some(peer) = connection.state.borrow().remote.as_ref().filter(|_| !result.buffer.is_null()) {
            result.store(c, &peer.encode(listener.family))?;
        }
        let number = open_channel(c, connection, flags)?;
        c.give(number)
    })
}

fn shutdown(c: &mut Call<'_>) -> LibraryResult {
    let socket = socket_argument(c)?;
    let directions: &[Direction] = match c.int(1)? {
        0 => &[Direction::In],
        1 => &[Direction::Out],
        2 => &[Direction::In, Direction::Out],
        _ => return Err(Errno::INVAL.into()),
    };
    let state = socket.state.borrow();
    let is_listening = matches!(state.link, Link::Listening { .. });
    let is_unconnected = if socket.is_udp() { state.remote.is_none() } else { state.is_closed() };
    drop(state);
    announce(c, &*socket);
    if socket.is_tcp() && is_listening {
        if directions.contains(&Direction::In) {
            socket.stop_listening();
            socket.anchor.notify(event::ANY);
        }
        return c.give(0);
    }
    // Even where it fails, it takes effect.
    socket.state.borrow_mut().is_connecting &= is_unconnected;
    socket.state.borrow_mut().was_shut_unconnected |= is_unconnected;
    directions.iter().for_each(|&direction| socket.shut(direction));
    if is_unconnected && socket.family != Family::Unix { Err(Errno::NOTCONN.into()) } else { c.give(0) }
}
