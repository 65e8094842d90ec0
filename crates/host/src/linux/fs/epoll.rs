//! `epoll`.
//!
//! As in Linux, an instance has a queue of the files that may be ready. A file joins it when its channel
//! [notifies](Anchor::notify), and is asked for its events when its turn comes. One that is level-triggered then goes
//! to the back of the queue, and one that is edge-triggered leaves it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use llvet_machine::Pointer;
use llvet_semantics::{Byte, Note, Stop};

use super::FileType;
use super::channel::{Anchor, Channel, channel_argument, event, open_channel};
use super::descriptor::{Descriptors, OpenFile, OpenFlags, Resource};
use super::host_stream;
use super::poll::{after_milliseconds, wait_for_events};
use super::timer::Timers;
use super::waiting::announce;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::deadline_after;

const EXCLUSIVE: u32 = 1 << 28;
const ONE_SHOT: u32 = 1 << 30;
const EDGE_TRIGGERED: u32 = 1 << 31;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("epoll_create", sig!(fn(Int) -> Int), |c| match c.int(0)? {
        ..=0 => Err(Errno::INVAL.into()),
        _ => create(c, 0),
    }),
    on_linux64("epoll_create1", sig!(fn(Int) -> Int), |c| match c.int(0)? {
        flags @ (0 | OpenFlags::CLOSE_ON_EXEC) => create(c, flags),
        _ => Err(Errno::INVAL.into()),
    }),
    on_linux64("epoll_ctl", sig!(fn(Int, Int, Int, Ptr) -> Int), control),
    on_linux64("epoll_wait", sig!(fn(Int, Ptr, Int, Int) -> Int), |c| {
        let deadline = after_milliseconds(c, 3)?;
        wait(c, deadline, Pointer::NULL)
    })
    .calling_back(),
    on_linux64("epoll_pwait", sig!(fn(Int, Ptr, Int, Int, Ptr) -> Int), |c| {
        let (deadline, signals) = (after_milliseconds(c, 3)?, c.pointer(4)?);
        wait(c, deadline, signals)
    })
    .calling_back(),
    on_linux64("epoll_pwait2", sig!(fn(Int, Ptr, Int, Ptr, Ptr) -> Int), |c| {
        let (deadline, signals) = ((!c.pointer(3)?.is_null()).then(|| deadline_after(c, 3)), c.pointer(4)?);
        wait(c, deadline.transpose()?, signals)
    })
    .calling_back(),
];

/// The program's data for a file: each byte, if it is defined. Often only the `int` of the union is.
type Data = [Option<u8>; 8];

/// One file that one instance watches. It is forgotten when the file's last descriptor closes.
pub(super) struct Interest {
    poller: Weak<Poller>,
    file: Weak<RefCell<OpenFile>>,
    descriptor: i32,
    /// With the flags. Zero once a one-shot has fired.
    wanted: Cell<u32>,
    data: Cell<Data>,
    is_queued: Cell<bool>,
}

impl Interest {
    /// Queues the file if it is wanted for one of `events`.
    pub(super) fn notify(self: &Rc<Self>, events: u32) {
        if let Some(poller) = self.poller.upgrade().filter(|_| self.wanted.get() & events != 0) {
            if !self.is_queued.replace(true) {
                poller.queue.borrow_mut().push_back(Rc::downgrade(self));
            }
            poller.anchor.notify(event::READABLE);
        }
    }

    fn events(&self) -> u32 {
        self.file.upgrade().map_or(0, |file| file.borrow().events() & self.wanted.get())
    }
}

struct Poller {
    anchor: Anchor,
    interests: RefCell<Vec<Rc<Interest>>>,
    queue: RefCell<VecDeque<Weak<Interest>>>,
}

impl Poller {
    /// Queues the host's streams that are ready, since nothing else does. Unread data counts as an edge each time.
    fn look_at_host(&self, c: &mut Call<'_>) {
        let is_of_host = |it: &&Rc<Interest>| it.file.upgrade().is_some_and(|file| file.borrow().is_host_stream);
        for interest in self.interests.borrow().iter().filter(is_of_host) {
            let is_edge_triggered = interest.wanted.get() & EDGE_TRIGGERED != 0;
            interest.notify(interest.events() & if is_edge_triggered { !event::WRITABLE } else { event::ANY });
            host_stream::await_change(c);
        }
    }

    /// Takes at most `limit` files that are ready, with their events.
    fn harvest(&self, limit: usize) -> Vec<(Rc<Interest>, u32)> {
        let (mut ready, mut queue) = (Vec::new(), self.queue.borrow_mut());
        while ready.len() < limit
            && let Some(next) = queue.pop_front()
        {
            let Some(interest) = next.upgrade() else { continue };
            interest.is_queued.set(false);
            ready.extend(Some(interest.events()).filter(|&events| events != 0).map(|events| (interest, events)));
        }
        for (interest, _) in &ready {
            if interest.wanted.get() & ONE_SHOT != 0 {
                interest.wanted.set(0);
            } else if interest.wanted.get() & EDGE_TRIGGERED == 0 {
                interest.is_queued.set(true);
                queue.push_back(Rc::downgrade(interest));
            }
        }
        ready
    }
}

impl Channel for Poller {
    fn anchor(&self) -> &Anchor {
        &self.anchor
    }

    fn events(&self) -> u32 {
        let is_ready = self.queue.borrow().iter().filter_map(Weak::upgrade).any(|interest| interest.events() != 0);
        event::those([(event::READABLE, is_ready)])
    }

    fn read(&self, _: usize, _: OpenFlags) -> Result<Vec<u8>, Errno> {
        Err(Errno::INVAL)
    }
}

/// The offset of the data in `struct epoll_event`, which x86-64 packs.
fn data_offset(c: &Call<'_>) -> u64 {
    c.target().x86_64_or(4, 8)
}

/// A pointer comes back as its address, as it does through any other part of the kernel.
fn load_data(c: &mut Call<'_>, record: Pointer) -> Result<Data, Stop> {
    let bytes = c.guest.read(record.offset(data_offset(c)), 8)?;
    Ok(std::array::from_fn(|index| {
        if let Note::Pointer { provenance, .. } = bytes[index].note {
            c.guest.expose(provenance);
        }
        bytes[index].is_defined().then_some(bytes[index].bits)
    }))
}

fn store_event(c: &mut Call<'_>, record: Pointer, events: u32, data: Data) -> Result<(), Stop> {
    c.store_int(record, events as i32)?;
    let start = record.offset(data_offset(c));
    for (offset, byte) in (0..).zip(data) {
        c.guest.fill(start.offset(offset), byte.map_or(Byte::UNWRITTEN, Byte::defined), 1)?;
    }
    Ok(())
}

fn create(c: &mut Call<'_>, flags: i32) -> LibraryResult {
    let (anchor, (interests, queue)) = (Anchor::new(c, FileType::Anonymous), Default::default());
    let number = open_channel(c, Rc::new(Poller { anchor, interests, queue }), flags)?;
    c.give(number)
}

/// Refuses a file that an instance cannot watch.
fn check_watchable(c: &mut Call<'_>, poller: &Rc<Poller>, file: &OpenFile) -> Result<(), Failure> {
    let Some(inner) = file.channel_of_type::<Poller>() else { return Ok(()) };
    if Rc::ptr_eq(poller, &inner) {
        return Err(Errno::INVAL.into());
    }
    // One level of nesting can form no circle.
    let is_poller = |file: Rc<RefCell<OpenFile>>| file.borrow().channel_of_type::<Poller>().is_some();
    let has_inner = inner.interests.borrow().iter().filter_map(|interest| interest.file.upgrade()).any(is_poller);
    if has_inner || poller.anchor.watchers.borrow().iter().any(|watcher| watcher.strong_count() > 0) {
        return Err(c.unsupported(format_args!("that nests instances more than one deep")).into());
    }
    Ok(())
}

fn control(c: &mut Call<'_>) -> LibraryResult {
    const ADD: i32 = 1;
    const DELETE: i32 = 2;
    const MODIFY: i32 = 3;
    let (operation, descriptor, record) = (c.int(1)?, c.int(2)?, c.pointer(3)?);
    let file = c.state.get::<Descriptors>().share(descriptor)?;
    let poller = channel_argument::<Poller>(c, 0, Errno::INVAL)?;
    let is_stream = matches!(file.borrow().object, Resource::Channel(_) | Resource::Input(_) | Resource::Output { .. });
    if !is_stream && !file.borrow().is_host_stream {
        return Err(Errno::PERM.into());
    }
    check_watchable(c, &poller, &file.borrow())?;

    let mut interests = poller.interests.borrow_mut();
    interests.retain(|interest| interest.file.strong_count() > 0);
    let file_weakly = Rc::downgrade(&file);
    let known = interests.iter().position(|it| it.descriptor == descriptor && it.file.ptr_eq(&file_weakly));
    let index = match (operation, known) {
        (ADD, Some(_)) => return Err(Errno::EXIST.into()),
        (DELETE | MODIFY, None) => return Err(Errno::NOENT.into()),
        (DELETE, Some(index)) => {
            interests.swap_remove(index);
            return c.give(0);
        }
        (ADD | MODIFY, known) => known.unwrap_or(interests.len()),
        _ => return Err(Errno::INVAL.into()),
    };
    let (wanted, data) = (c.load_int(record)? as u32, load_data(c, record)?);
    // `EPOLLEXCLUSIVE` lets Linux wake only one of several instances, but does not oblige it to.
    if wanted & EXCLUSIVE != 0 && (operation == MODIFY || wanted & ONE_SHOT != 0) {
        return Err(Errno::INVAL.into());
    }
    if operation == ADD {
        let (wanted, data, is_queued) = Default::default();
        let interest =
            Interest { poller: Rc::downgrade(&poller), file: file_weakly, descriptor, wanted, data, is_queued };
        interests.push(Rc::new(interest));
        if let Some(channel) = file.borrow().channel() {
            let mut watchers = channel.anchor().watchers.borrow_mut();
            watchers.retain(|watcher| watcher.strong_count() > 0);
            watchers.push(Rc::downgrade(&interests[index]));
        }
    }
    let interest = &interests[index];
    interest.wanted.set(wanted | event::ERROR | event::HUNG_UP);
    interest.data.set(data);
    c.state.get::<Timers>().advance(c.guest.now());
    interest.notify(interest.events());
    announce(c, &*poller);
    c.give(0)
}

fn wait(c: &mut Call<'_>, deadline: Option<u64>, signals: Pointer) -> LibraryResult {
    let (array, size) = (c.pointer(1)?, data_offset(c) + 8);
    let limit = usize::try_from(c.int(2)?).ok().filter(|&limit| limit > 0).ok_or(Errno::INVAL)?;
    let poller = channel_argument::<Poller>(c, 0, Errno::INVAL)?;
    wait_for_events(c, deadline, signals, move |c, _| {
        poller.look_at_host(c);
        let ready = poller.harvest(limit);
        for (index, (interest, events)) in (0..).zip(&ready) {
            // The data was written by whoever added the file.
            c.guest.acquire(poller.anchor.incoming());
            if let Some(channel) = interest.file.upgrade().and_then(|file| file.borrow().channel()) {
                c.guest.acquire(channel.anchor().incoming());
            }
            store_event(c, array.offset(index * size), *events, interest.data.get())?;
        }
        Ok(ready.len())
    })
}
