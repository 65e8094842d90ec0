//! Which socket has which address. All processes share one network.

use std::cell::{Cell, RefCell};
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::address::{Address, loopback_like};
use super::socket::{Link, Socket};
use crate::call::{Call, Errno, Part};
use crate::linux::clock::SECOND;
use crate::linux::fs::Identity;

/// The ports that the kernel picks from.
const FREE_PORTS: RangeInclusive<u16> = 32768..=60999;
/// How long the port of a connection stays in use at the end that finished first.
const TIME_WAIT: u64 = 60 * SECOND;

/// What a socket is found by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Tcp(u16),
    Udp(u16),
    /// An abstract name, and the type of its socket.
    Abstract(Vec<u8>, i32),
    File(Identity),
}

/// What a socket that is bound to a port denies to others.
#[derive(Clone, Copy)]
struct Claim {
    ip: IpAddr,
    is_only_version_6: bool,
    reuses_address: bool,
    reuses_port: bool,
    is_listening: bool,
}

impl Claim {
    fn new(socket: &Socket, ip: IpAddr) -> Self {
        let state = socket.state.borrow();
        let (options, is_listening) = (&state.options, matches!(state.link, Link::Listening { .. }));
        let (reuses_address, reuses_port) = (options.reuses_address(), options.reuses_port());
        Self { ip, is_only_version_6: options.is_only_version_6(), reuses_address, reuses_port, is_listening }
    }

    fn of(socket: &Socket) -> Option<Self> {
        socket.internet_address().map(|address| Self::new(socket, address.ip()))
    }

    fn covers(self, ip: IpAddr) -> bool {
        let has_version = self.ip.is_ipv4() == ip.is_ipv4() || self.ip.is_ipv6() && !self.is_only_version_6;
        self.ip == ip || self.ip.is_unspecified() && has_version
    }

    fn excludes(self, wanted: Self) -> bool {
        let is_shared = self.reuses_address && wanted.reuses_address && !self.is_listening
            || self.reuses_port && wanted.reuses_port;
        (self.covers(wanted.ip) || wanted.covers(self.ip)) && !is_shared
    }
}

#[derive(Default)]
pub(super) struct Network {
    bound: RefCell<FxHashMap<Key, Vec<Weak<Socket>>>>,
    /// The ports of TCP that finished connections still claim, each until some moment.
    lingering: RefCell<FxHashMap<u16, Vec<(Claim, u64)>>>,
    ports_picked: Cell<usize>,
    /// When a function on sockets last ran. A socket that is dropped has no clock to look at.
    now: Cell<u64>,
    /// Each file that is being passed holds a reference.
    pub(super) passed_files: Rc<()>,
}

#[derive(Default)]
struct SharedNetwork(Rc<Network>);

impl Part for SharedNetwork {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Socket {
    pub(super) fn internet_address(&self) -> Option<SocketAddr> {
        self.state.borrow().local.as_ref()?.internet()
    }

    /// The address that what this socket sends to `to` comes from.
    pub(super) fn source_towards(&self, to: SocketAddr) -> Option<SocketAddr> {
        let own = self.internet_address()?;
        Some(if own.ip().is_unspecified() { (loopback_like(to.ip()), own.port()).into() } else { own })
    }

    fn key_of(&self, port: u16) -> Key {
        if self.is_tcp() { Key::Tcp(port) } else { Key::Udp(port) }
    }
}

impl Network {
    pub(super) fn of(c: &Call<'_>) -> Rc<Self> {
        let network = &c.state.get::<SharedNetwork>().0;
        network.now.set(c.guest.now());
        network.clone()
    }

    pub(super) fn find(&self, key: &Key) -> Vec<Rc<Socket>> {
        self.bound.borrow().get(key).into_iter().flatten().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn register(&self, key: Key, socket: &Rc<Socket>, address: Address) {
        socket.state.borrow_mut().local = Some(address);
        let mut bound = self.bound.borrow_mut();
        let sockets = bound.entry(key).or_default();
        sockets.retain(|other| other.strong_count() > 0);
        sockets.push(Rc::downgrade(socket));
    }

    /// Fails if another socket keeps this one from an address.
    pub(super) fn check_free(&self, socket: &Rc<Socket>, address: SocketAddr) -> Result<(), Errno> {
        let others = self.find(&socket.key_of(address.port())).into_iter().filter(|other| !Rc::ptr_eq(other, socket));
        let mut claims: Vec<_> = others.filter_map(|other| Claim::of(&other)).collect();
        if let Some(lingering) = self.lingering.borrow().get(&address.port()).filter(|_| socket.is_tcp()) {
            claims.extend(lingering.iter().filter(|&&(_, end)| end > self.now.get()).map(|&(claim, _)| claim));
        }
        let wanted = Claim::new(socket, address.ip());
        if claims.into_iter().any(|claim| claim.excludes(wanted)) { Err(Errno::ADDRINUSE) } else { Ok(()) }
    }

    /// Binds a socket to a port, or for port 0 to one that nobody has.
    pub(super) fn bind(&self, socket: &Rc<Socket>, mut address: SocketAddr) -> Result<(), Errno> {
        if address.port() == 0 {
            let in_turn = FREE_PORTS.cycle().skip(self.ports_picked.get() % FREE_PORTS.len()).take(FREE_PORTS.len());
            let mut tried = in_turn.inspect(|_| self.ports_picked.update(|count| count + 1));
            address.set_port(tried.find(|&port| self.find(&socket.key_of(port)).is_empty()).ok_or(Errno::ADDRINUSE)?);
            self.lingering.borrow_mut().remove(&address.port());
        }
        self.check_free(socket, address)?;
        self.register(socket.key_of(address.port()), socket, Address::Internet(address));
        Ok(())
    }

    /// Notes that a socket of TCP is about to send its last byte.
    pub(super) fn note_finishing(&self, socket: &Socket) {
        let is_first = {
            let state = socket.state.borrow();
            !state.peer_has_finished && !state.writing_is_shut && !state.is_closed()
        };
        if let Some(address) = socket.internet_address().filter(|_| is_first) {
            let (claim, mut lingering) = (Claim::new(socket, address.ip()), self.lingering.borrow_mut());
            let claims = lingering.entry(address.port()).or_default();
            claims.retain(|(old, _)| (old.ip, old.reuses_address) != (claim.ip, claim.reuses_address));
            claims.push((claim, self.now.get().saturating_add(TIME_WAIT)));
        }
    }

    /// Of the sockets that an address leads to and that `suits`, those that match it most closely.
    fn best_matches(&self, key: &Key, ip: IpAddr, suits: impl Fn(&Socket) -> bool) -> Vec<Rc<Socket>> {
        let closeness = |socket: &Socket| {
            let claim = Claim::of(socket).filter(|claim| claim.covers(ip) && suits(socket))?;
            Some((socket.state.borrow().remote.is_some(), claim.ip == ip, claim.ip.is_ipv4()))
        };
        let mut sockets = self.find(key);
        let best = sockets.iter().filter_map(|socket| closeness(socket)).max();
        sockets.retain(|socket| best.is_some() && closeness(socket) == best);
        sockets
    }

    /// The listener that takes a connection. Several that share the port take turns by the client's port.
    pub(super) fn listener(&self, to: SocketAddr, client_port: u16) -> Option<Rc<Socket>> {
        let is_listening = |socket: &Socket| matches!(socket.state.borrow().link, Link::Listening { .. });
        let listeners = self.best_matches(&Key::Tcp(to.port()), to.ip(), is_listening);
        listeners.get(usize::from(client_port).checked_rem(listeners.len())?).cloned()
    }

    /// The socket that gets a datagram. One that is connected takes only its peer's.
    pub(super) fn udp_receiver(&self, sender: &Socket, to: SocketAddr) -> Option<Rc<Socket>> {
        let source = Address::Internet(sender.source_towards(to).filter(|_| sender.is_udp())?);
        let takes_it = |socket: &Socket| socket.state.borrow().remote.as_ref().is_none_or(|peer| *peer == source);
        self.best_matches(&Key::Udp(to.port()), to.ip(), takes_it).pop()
    }
}
