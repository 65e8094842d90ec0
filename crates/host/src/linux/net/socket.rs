//! A socket: what it holds, what it is ready for, and how it closes.
//!
//! Nothing is ever on its way. A sender puts its message straight into the receiver's queue, and the end of a
//! connection reaches the peer at once.
//!
//! A message may hold the last reference to a socket, and dropping that changes its peer. So no message is dropped
//! while the state of any socket is borrowed.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use llvet_machine::SyncId;

use super::address::{Address, Family};
use super::network::Network;
use super::options::Options;
use super::queue::{Message, Reading};
use crate::call::{Call, Errno};
use crate::linux::fs::FileType;
use crate::linux::fs::channel::{Anchor, Channel, Direction, Filling, event};
use crate::linux::fs::descriptor::OpenFlags;

/// With the numbers of `SOCK_STREAM` and its kin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Stream = 1,
    Datagrams = 2,
    /// Messages over a connection.
    Packets = 5,
}

#[derive(Default)]
pub(super) enum Link {
    #[default]
    None,
    Listening {
        backlog: usize,
        /// The process that last called `listen`.
        process: i32,
        /// The connections that are made and not yet accepted.
        pending: VecDeque<Rc<Socket>>,
    },
    /// The peer, which may have closed. A socket of UDP has only its peer's address.
    Connected(Weak<Socket>),
}

#[derive(Default)]
pub(super) struct State {
    pub(super) local: Option<Address>,
    pub(super) remote: Option<Address>,
    pub(super) link: Link,
    /// The process that connected, listened or made the pair, at the other end.
    pub(super) peer_process: Option<i32>,
    pub(super) options: Options,
    pub(super) inbox: VecDeque<Message>,
    /// The room that the inbox takes up.
    pub(super) queued: usize,
    /// The sockets that send here, and so may wait for room.
    pub(super) senders: Vec<Weak<Socket>>,
    pub(super) reading_is_shut: bool,
    pub(super) writing_is_shut: bool,
    /// What the next call will fail with.
    pub(super) error: Option<Errno>,
    /// TCP: the peer has sent its last byte.
    pub(super) peer_has_finished: bool,
    /// TCP: the connection was refused or reset.
    pub(super) is_reset: bool,
    /// TCP: `connect` gave `EINPROGRESS`, and has not told its outcome since.
    pub(super) is_connecting: bool,
    /// What `connect` does then depends on details of Linux that are not kept.
    pub(super) was_shut_unconnected: bool,
}

impl State {
    pub(super) fn peer(&self) -> Option<Rc<Socket>> {
        if let Link::Connected(peer) = &self.link { peer.upgrade() } else { None }
    }

    /// TCP: whether the connection is over, or was never made.
    pub(super) fn is_closed(&self) -> bool {
        matches!(self.link, Link::None) || self.is_reset || self.peer_has_finished && self.writing_is_shut
    }
}

pub(super) struct Socket {
    pub(super) anchor: Anchor,
    pub(super) family: Family,
    pub(super) style: Style,
    pub(super) network: Rc<Network>,
    pub(super) state: RefCell<State>,
}

impl Socket {
    pub(super) fn new(c: &mut Call<'_>, family: Family, style: Style) -> Rc<Self> {
        let (anchor, network) = (Anchor::new(c, FileType::Socket), Network::of(c));
        Rc::new(Self { anchor, family, style, network, state: RefCell::default() })
    }

    pub(super) fn is_tcp(&self) -> bool {
        self.family != Family::Unix && self.style == Style::Stream
    }

    pub(super) fn is_udp(&self) -> bool {
        self.family != Family::Unix && self.style == Style::Datagrams
    }

    /// Makes `peer` the socket that this one sends to.
    pub(super) fn link_to(self: &Rc<Self>, peer: &Rc<Self>) {
        let remote = peer.state.borrow().local.clone().unwrap_or(peer.family.no_address());
        let mut state = self.state.borrow_mut();
        (state.link, state.remote) = (Link::Connected(Rc::downgrade(peer)), Some(remote));
        drop(state);
        peer.add_sender(self);
    }

    pub(super) fn add_sender(&self, sender: &Rc<Self>) {
        let senders = &mut self.state.borrow_mut().senders;
        senders.retain(|known| known.strong_count() > 0 && known.as_ptr() != Rc::as_ptr(sender));
        senders.push(Rc::downgrade(sender));
    }

    /// Changes the state, and tells the watchers.
    pub(super) fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.borrow_mut());
        self.anchor.notify(event::ANY);
    }

    /// The peer has given up the connection.
    pub(super) fn reset(&self) {
        self.change(|state| {
            if !state.is_closed() {
                let is_orderly = self.is_tcp() && state.peer_has_finished;
                state.error = Some(if is_orderly { Errno::PIPE } else { Errno::CONNRESET });
                state.is_reset = self.is_tcp();
            }
            (state.reading_is_shut, state.writing_is_shut) = (true, true);
        });
    }

    /// Ends one direction, here and at the peer.
    pub(super) fn shut(&self, direction: Direction) {
        let is_over = self.is_tcp() && self.state.borrow().is_closed();
        let peer = self.state.borrow().peer().filter(|_| self.style != Style::Datagrams && !is_over);
        match direction {
            Direction::In => {
                self.change(|state| state.reading_is_shut = true);
                if let Some(peer) = peer.filter(|_| !self.is_tcp()) {
                    peer.change(|state| state.writing_is_shut = true);
                }
            }
            Direction::Out => {
                if self.is_tcp() {
                    self.network.note_finishing(self);
                }
                self.change(|state| state.writing_is_shut = true);
                if let Some(peer) = peer {
                    peer.change(|state| {
                        state.reading_is_shut = true;
                        state.peer_has_finished |= self.is_tcp() && !state.is_reset;
                    });
                }
            }
        }
    }

    /// Resets the connections that were never accepted.
    pub(super) fn stop_listening(&self) {
        let link = std::mem::take(&mut self.state.borrow_mut().link);
        if let Link::Listening { pending, .. } = link {
            let clients = pending.iter().filter_map(|connection| connection.state.borrow().peer());
            clients.for_each(|client| client.reset());
        }
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        let state = self.state.get_mut();
        let is_abrupt = !state.inbox.is_empty() || state.options.closes_abruptly() && self.family != Family::Unix;
        let (peer, is_connected) = (state.peer(), matches!(state.link, Link::Connected(_)));
        // Whoever waits for room here must hear that none will come.
        state.senders.iter().filter_map(Weak::upgrade).for_each(|sender| sender.anchor.notify(event::WRITABLE));
        match peer {
            _ if self.style == Style::Datagrams => {}
            _ if !is_connected => self.stop_listening(),
            Some(peer) if is_abrupt => peer.reset(),
            _ => [Direction::In, Direction::Out].into_iter().for_each(|direction| self.shut(direction)),
        }
    }
}

impl Channel for Socket {
    fn anchor(&self) -> &Anchor {
        &self.anchor
    }

    fn events(&self) -> u32 {
        let state = self.state.borrow();
        let (is_listening, has_pending) = match &state.link {
            Link::Listening { pending, .. } => (true, !pending.is_empty()),
            _ => (false, false),
        };
        if is_listening && self.is_tcp() {
            return event::those([(event::READABLE, has_pending)]);
        }
        let is_unconnected = matches!(state.link, Link::None) && self.style != Style::Datagrams;
        let is_writable = !is_listening && (self.is_tcp() && state.writing_is_shut || self.room_at_peer() > 0);
        event::those([
            (event::READABLE, has_pending || !state.inbox.is_empty() || state.reading_is_shut),
            (event::READING_ENDED, state.reading_is_shut),
            (event::WRITABLE, is_writable),
            (event::BAND_WRITABLE, is_writable && !self.is_tcp()),
            (event::HUNG_UP, is_unconnected || state.reading_is_shut && state.writing_is_shut),
            (event::ERROR, state.error.is_some()),
        ])
    }

    fn read(&self, limit: usize, flags: OpenFlags) -> Result<Vec<u8>, Errno> {
        if limit == 0 {
            return Ok(Vec::new());
        }
        let reading = Reading { limit, peeks: false, blocks: !flags.has(OpenFlags::NON_BLOCKING) };
        Ok(self.receive(reading)?.bytes)
    }

    fn write(&self, bytes: &[u8], filling: Filling) -> Result<usize, Errno> {
        self.send(bytes, &[], filling)
    }

    fn room(&self) -> Option<usize> {
        (self.style == Style::Stream).then(|| self.room_at_peer())
    }

    fn unread(&self) -> Result<usize, Errno> {
        let state = self.state.borrow();
        let counted = if self.style == Style::Datagrams { 1 } else { usize::MAX };
        match state.link {
            Link::Listening { .. } => Err(Errno::INVAL),
            _ => Ok(state.inbox.iter().take(counted).map(Message::len).sum()),
        }
    }

    fn outgoing(&self) -> SyncId {
        let state = self.state.borrow();
        let receiver = state.peer().or_else(|| self.network.udp_receiver(self, state.remote.as_ref()?.internet()?));
        receiver.map_or(self.anchor.incoming(), |receiver| receiver.anchor.incoming())
    }

    fn timeout(&self, direction: Direction) -> Option<u64> {
        self.state.borrow().options.timeout(direction)
    }

    fn signals_when_broken(&self) -> bool {
        self.style == Style::Stream
    }
}
