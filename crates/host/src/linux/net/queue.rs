//! How messages enter and leave a socket's queue.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::{Rc, Weak};

use super::address::{Address, Family};
use super::socket::{Link, Socket, Style};
use crate::call::Errno;
use crate::linux::fs::channel::{Filling, OVERFILL, event};
use crate::linux::fs::descriptor::OpenFile;

/// About what Linux charges for a message beside its bytes.
const OVERHEAD: usize = 768;

/// An open file that is being passed. The token counts those that are.
pub(super) type PassedFile = (Rc<RefCell<OpenFile>>, Rc<()>);

/// What one call sent.
pub(super) struct Message {
    bytes: Vec<u8>,
    /// How many of them have been read.
    consumed: usize,
    sender: Option<Address>,
    files: Vec<PassedFile>,
}

impl Message {
    pub(super) fn len(&self) -> usize {
        self.bytes.len() - self.consumed
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) limit: usize,
    /// Whether what is read stays in the queue.
    pub(super) peeks: bool,
    /// Whether the reader would wait.
    pub(super) blocks: bool,
}

#[derive(Default)]
pub(super) struct Received {
    pub(super) bytes: Vec<u8>,
    /// The size of the message, of which `bytes` may be only the start.
    pub(super) full_size: usize,
    pub(super) sender: Option<Address>,
    pub(super) files: Vec<PassedFile>,
}

impl Socket {
    /// The room that a message of this many bytes takes up. TCP packs its bytes together.
    fn charge(&self, length: usize) -> usize {
        if self.is_tcp() { length } else { length + OVERHEAD }
    }

    fn room_at(&self, receiver: &Self) -> usize {
        let (own, theirs) = (self.state.borrow(), receiver.state.borrow());
        own.options.capacity(&theirs.options, self).saturating_sub(theirs.queued)
    }

    /// Without a peer, nothing keeps a write waiting.
    pub(super) fn room_at_peer(&self) -> usize {
        self.state.borrow().peer().map_or(usize::MAX, |peer| self.room_at(&peer))
    }

    fn put(&self, bytes: &[u8], sender: Option<Address>, files: &[PassedFile]) {
        let mut state = self.state.borrow_mut();
        state.queued += self.charge(bytes.len());
        state.inbox.push_back(Message { bytes: bytes.to_vec(), consumed: 0, sender, files: files.to_vec() });
        self.anchor.notify(event::READABLE);
    }

    /// Sends to the peer, and gives how many bytes that took.
    pub(super) fn send(&self, bytes: &[u8], files: &[PassedFile], filling: Filling) -> Result<usize, Errno> {
        let mut state = self.state.borrow_mut();
        let (peer, is_linked) = (state.peer(), matches!(state.link, Link::Connected(_)));
        if self.is_udp() {
            let remote = state.remote.as_ref().and_then(Address::internet).ok_or(Errno::DESTADDRREQ)?;
            drop(state);
            return self.send_udp(bytes, remote);
        } else if self.is_tcp() && (!is_linked || state.writing_is_shut) {
            return Err(state.error.take().unwrap_or(Errno::PIPE));
        } else if !is_linked {
            return Err(Errno::NOTCONN);
        } else if self.style == Style::Datagrams && peer.is_none() && !state.writing_is_shut {
            (state.link, state.remote) = (Link::None, None);
            return Err(Errno::CONNREFUSED);
        } else if state.writing_is_shut {
            return Err(state.error.take_if(|_| self.style == Style::Packets).unwrap_or(Errno::PIPE));
        }
        drop(state);
        match peer {
            _ if bytes.is_empty() && self.style == Style::Stream => Ok(0),
            Some(peer) if self.style != Style::Stream => self.send_message(&peer, bytes, files, filling),
            Some(peer) if !peer.has_shut_both() => self.send_bytes(&peer, bytes, files, filling),
            // TCP learns only from the answer that nobody reads any more.
            _ => {
                peer.inspect(|peer| peer.reset());
                self.reset();
                Ok(bytes.len())
            }
        }
    }

    fn has_shut_both(&self) -> bool {
        let state = self.state.borrow();
        state.reading_is_shut && state.writing_is_shut
    }

    fn room_for(&self, receiver: &Self, filling: Filling) -> Result<usize, Errno> {
        let room = match filling {
            Filling::ToCapacity => self.room_at(receiver),
            Filling::Beyond => OVERFILL.saturating_sub(receiver.state.borrow().queued),
        };
        if room == 0 { Err(Errno::AGAIN) } else { Ok(room) }
    }

    fn send_bytes(&self, peer: &Self, bytes: &[u8], files: &[PassedFile], filling: Filling) -> Result<usize, Errno> {
        /// While there is any room, Linux takes a write of this size whole.
        const PIECE: usize = 1 << 15;
        let count = bytes.len().min(self.room_for(peer, filling)?.max(PIECE));
        let sender = self.state.borrow().local.clone().filter(|_| self.family == Family::Unix);
        peer.put(&bytes[..count], sender, files);
        Ok(count)
    }

    /// Sends one message to a Unix socket.
    pub(super) fn send_message(
        &self,
        receiver: &Self,
        bytes: &[u8],
        files: &[PassedFile],
        filling: Filling,
    ) -> Result<usize, Errno> {
        if bytes.len() + 32 > self.state.borrow().options.send_buffer(self) {
            return Err(Errno::MSGSIZE);
        } else if self.state.borrow().writing_is_shut {
            return Err(Errno::PIPE);
        } else if !receiver.accepts_from(self) {
            return Err(Errno::PERM);
        } else if receiver.state.borrow().reading_is_shut {
            return Err(Errno::PIPE);
        }
        self.room_for(receiver, filling)?;
        let sender = self.state.borrow().local.clone();
        receiver.put(bytes, sender, files);
        Ok(bytes.len())
    }

    /// A Unix socket that is connected takes messages only from its peer.
    pub(super) fn accepts_from(&self, sender: &Self) -> bool {
        !matches!(&self.state.borrow().link, Link::Connected(peer) if !std::ptr::eq(peer.as_ptr(), sender))
    }

    /// Sends from a socket that is bound. A datagram that finds no room is lost.
    pub(super) fn send_udp(&self, bytes: &[u8], to: SocketAddr) -> Result<usize, Errno> {
        let (receiver, source) = (self.network.udp_receiver(self, to), self.source_towards(to));
        let mut state = self.state.borrow_mut();
        if bytes.len() > if to.is_ipv4() { 65507 } else { 65527 } {
            return Err(Errno::MSGSIZE);
        } else if let Some(error) = state.error.take().or(state.writing_is_shut.then_some(Errno::PIPE)) {
            return Err(error);
        } else if receiver.is_none() && state.remote == Some(Address::Internet(to)) {
            state.error = Some(Errno::CONNREFUSED);
            self.anchor.notify(event::ERROR);
        }
        drop(state);
        if let Some(receiver) = receiver.filter(|receiver| self.room_at(receiver) > 0) {
            receiver.put(bytes, source.map(Address::Internet), &[]);
        }
        self.anchor.notify(event::WRITABLE);
        Ok(bytes.len())
    }

    /// What a read gives when the queue is empty.
    fn receive_nothing(&self, reading: Reading) -> Result<Received, Errno> {
        let mut state = self.state.borrow_mut();
        let is_linked = matches!(state.link, Link::Connected(_));
        match self.style {
            _ if self.is_tcp() && matches!(state.link, Link::Listening { .. }) => Err(Errno::NOTCONN),
            _ if state.peer_has_finished => Ok(Received::default()),
            _ if state.error.is_some() => Err(state.error.take().unwrap_or(Errno::IO)),
            Style::Datagrams if state.reading_is_shut && reading.blocks => Ok(Received::default()),
            Style::Datagrams => Err(Errno::AGAIN),
            Style::Stream if !is_linked && self.family == Family::Unix => Err(Errno::INVAL),
            Style::Packets if !is_linked => Err(Errno::NOTCONN),
            _ if state.reading_is_shut => Ok(Received::default()),
            _ if !is_linked => Err(Errno::NOTCONN),
            _ => Err(Errno::AGAIN),
        }
    }

    pub(super) fn receive(&self, reading: Reading) -> Result<Received, Errno> {
        let error = self.state.borrow_mut().error.take_if(|_| self.style != Style::Stream);
        if let Some(error) = error {
            return Err(error);
        } else if self.state.borrow().inbox.is_empty() {
            return self.receive_nothing(reading);
        }
        let senders: Vec<_> = self.state.borrow().senders.iter().filter_map(Weak::upgrade).collect();
        let blocked: Vec<_> = senders.iter().map(|sender| sender.room_at(self) == 0).collect();
        let received = self.take(reading);
        for (sender, was_blocked) in senders.iter().zip(blocked) {
            // A Unix socket hears of every message that is read.
            if !reading.peeks && (was_blocked || self.family == Family::Unix) {
                sender.anchor.notify(event::WRITABLE);
            }
        }
        Ok(received)
    }

    /// Takes one message, or from a stream as many bytes as fit. A stream stops after a message that passes files.
    fn take(&self, Reading { limit, peeks, .. }: Reading) -> Received {
        let (state, mut received) = (&mut *self.state.borrow_mut(), Received::default());
        let (is_stream, mut used_up) = (self.style == Style::Stream, 0);
        for message in &mut state.inbox {
            let count = message.len().min(limit - received.bytes.len());
            received.bytes.extend(&message.bytes[message.consumed..][..count]);
            received.full_size += if is_stream { count } else { message.len() };
            received.sender = message.sender.clone();
            received.files = if peeks { message.files.clone() } else { std::mem::take(&mut message.files) };
            if !peeks {
                let count = if is_stream { count } else { message.len() };
                message.consumed += count;
                state.queued -= count;
                used_up += usize::from(message.len() == 0);
            }
            if !is_stream || received.bytes.len() == limit || !received.files.is_empty() {
                break;
            }
        }
        state.inbox.drain(..used_up);
        state.queued -= used_up * self.charge(0);
        received
    }
}
