//! Giving a socket its address, asking for it, and finding the socket that has one.

use std::net::SocketAddr;
use std::rc::Rc;

use super::address::{Address, AddressResult, Family, hint_no_network, load_address, route};
use super::network::Key;
use super::socket::Socket;
use super::socket_argument;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::paths::Name;
use crate::linux::fs::special::{find_socket_file, make_socket_file};

/// Only root may bind a lower one.
const FIRST_OPEN_PORT: u16 = 1024;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("bind", sig!(fn(Int, Ptr, Int) -> Int), |c| {
        let socket = socket_argument(c)?;
        match address_argument(c, &socket, 1)? {
            _ if socket.state.borrow().local.is_some() => return Err(Errno::INVAL.into()),
            Address::Internet(address) => bind_port(c, &socket, address)?,
            Address::Unix(name) => bind_name(c, &socket, name)?,
        }
        c.give(0)
    }),
    on_linux64("getsockname", sig!(fn(Int, Ptr, Ptr) -> Int), |c| {
        let socket = socket_argument(c)?;
        let address = socket.state.borrow().local.clone().unwrap_or(socket.family.no_address());
        give_address(c, &address, socket.family)
    }),
    on_linux64("getpeername", sig!(fn(Int, Ptr, Ptr) -> Int), |c| {
        let socket = socket_argument(c)?;
        let state = socket.state.borrow();
        let address = state.remote.as_ref().filter(|_| !(socket.is_tcp() && state.is_closed()));
        give_address(c, address.ok_or(Errno::NOTCONN)?, socket.family)
    }),
];

/// The address in the argument with this index, whose size is in the next.
pub(super) fn address_argument(c: &mut Call<'_>, socket: &Socket, index: usize) -> Result<Address, Failure> {
    let (record, size) = (c.pointer(index)?, c.int(index + 1)?);
    load_address(c, socket.family, record, size)
}

fn give_address(c: &mut Call<'_>, address: &Address, family: Family) -> LibraryResult {
    AddressResult::from_arguments(c, 1)?.store(c, &address.encode(family))?;
    c.give(0)
}

fn bind_port(c: &mut Call<'_>, socket: &Rc<Socket>, address: SocketAddr) -> Result<(), Failure> {
    let ip = address.ip();
    if ip.is_multicast() || ip == std::net::Ipv4Addr::BROADCAST {
        return Err(c.unsupported(format_args!("to an address of many hosts")).into());
    } else if route(ip).is_none() {
        hint_no_network(c, ip);
        return Err(Errno::ADDRNOTAVAIL.into());
    } else if (1..FIRST_OPEN_PORT).contains(&address.port()) {
        return Err(Errno::ACCES.into());
    } else if ip.is_ipv4() && socket.state.borrow().options.is_only_version_6() {
        return Err(Errno::INVAL.into());
    }
    Ok(socket.network.bind(socket, address)?)
}

fn bind_name(c: &mut Call<'_>, socket: &Rc<Socket>, mut name: Vec<u8>) -> Result<(), Failure> {
    // No name asks for an abstract one of five digits.
    if name.is_empty() {
        name = format!("\0{:05x}", socket.anchor.incoming().0 & 0xfffff).into_bytes();
    }
    let key = match name[0] {
        0 => Key::Abstract(name.clone(), socket.style as i32),
        _ => Key::File(make_socket_file(c, &Name::relative(name.clone()))?),
    };
    if !socket.network.find(&key).is_empty() {
        return Err(Errno::ADDRINUSE.into());
    }
    socket.network.register(key, socket, Address::Unix(name));
    Ok(())
}

/// Gives a socket of IP a port, if it has none.
pub(super) fn ensure_bound(socket: &Rc<Socket>) -> Result<(), Errno> {
    let unbound = socket.family.no_address().internet().filter(|_| socket.internet_address().is_none());
    unbound.map_or(Ok(()), |address| socket.network.bind(socket, address))
}

/// Where what a socket sends to an address goes. The socket gets a port for that.
pub(super) fn destination(c: &mut Call<'_>, socket: &Rc<Socket>, to: SocketAddr) -> Result<SocketAddr, Failure> {
    let Some(ip) = route(to.ip()) else {
        hint_no_network(c, to.ip());
        return Err(Errno::NETUNREACH.into());
    };
    let own = socket.internet_address().map(|own| own.ip()).filter(|own| own.is_ipv4() || !own.is_unspecified());
    if ip.is_ipv4() && socket.state.borrow().options.is_only_version_6() {
        return Err(Errno::NETUNREACH.into());
    } else if own.is_some_and(|own| own.is_ipv4() != ip.is_ipv4()) {
        return Err(c.unsupported(format_args!("from one version of IP to the other")).into());
    }
    ensure_bound(socket)?;
    Ok((ip, to.port()).into())
}

/// The Unix socket that `socket` reaches by a name.
pub(super) fn find_named(c: &mut Call<'_>, socket: &Socket, name: &[u8]) -> Result<Rc<Socket>, Failure> {
    let key = match name.first() {
        None => return Err(Errno::INVAL.into()),
        Some(0) => Key::Abstract(name.to_vec(), socket.style as i32),
        Some(_) => Key::File(find_socket_file(c, &Name::relative(name.to_vec()))?),
    };
    let found = socket.network.find(&key).pop().ok_or(Errno::CONNREFUSED)?;
    if found.style == socket.style { Ok(found) } else { Err(Errno::PROTOTYPE.into()) }
}
