//! Pipes, with and without a name. Linux keeps what a pipe holds in pages, and that decides when it is full.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use super::FileType;
use super::channel::{Anchor, Channel, Filling, OVERFILL, event};
use super::descriptor::{Descriptors, OpenFlags, Resource};
use super::tree::{Content, SharedNode};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::PAGE_SIZE;

const PAGE: usize = PAGE_SIZE as usize;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("pipe", sig!(fn(Ptr) -> Int), |c| pipe(c, 0)),
    on_linux64("pipe2", sig!(fn(Ptr, Int) -> Int), |c| {
        let flags = c.int(1)?;
        if flags & !(OpenFlags::CLOSE_ON_EXEC | OpenFlags::NON_BLOCKING) != 0 {
            return Err(c.unsupported(format_args!("with flags {flags:#x}")).into());
        }
        pipe(c, flags)
    }),
];

/// The bytes that were written and are not yet read.
#[derive(Default)]
struct Pages {
    pages: VecDeque<Vec<u8>>,
    /// How much of the first page has been read.
    consumed: usize,
}

impl Pages {
    fn read(&mut self, limit: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        while let Some(page) = self.pages.front().filter(|_| bytes.len() < limit) {
            let end = page.len().min(self.consumed.saturating_add(limit - bytes.len()));
            bytes.extend(&page[self.consumed..end]);
            self.consumed = end % page.len();
            if self.consumed == 0 {
                self.pages.pop_front();
            }
        }
        bytes
    }

    /// Takes as much as fits in `most` pages, and gives the count.
    fn write(&mut self, bytes: &[u8], most: usize) -> usize {
        let (odd, mut count) = (bytes.len() % PAGE, 0);
        if let Some(last) = self.pages.back_mut().filter(|last| last.len() + odd <= PAGE) {
            last.extend(&bytes[..odd]);
            count = odd;
        }
        for page in bytes[count..].chunks(PAGE).take(most.saturating_sub(self.pages.len())) {
            self.pages.push_back(page.to_vec());
            count += page.len();
        }
        count
    }
}

/// The readers of a pipe, or its writers.
#[derive(Default)]
struct Side {
    open: Cell<u64>,
    ever_opened: Cell<u64>,
}

pub(super) struct Pipe {
    anchor: Anchor,
    held: RefCell<Pages>,
    /// In pages.
    capacity: Cell<usize>,
    readers: Side,
    writers: Side,
}

impl Pipe {
    fn new(anchor: Anchor) -> Rc<Self> {
        let (readers, writers) = Default::default();
        Rc::new(Self { anchor, held: RefCell::default(), capacity: Cell::new(16), readers, writers })
    }

    fn free_pages(&self) -> usize {
        self.capacity.get().saturating_sub(self.held.borrow().pages.len())
    }
}

/// What one open file has of a pipe.
pub(super) struct PipeEnd {
    pipe: Rc<Pipe>,
    flags: OpenFlags,
    /// How often the other side had been opened, if it was closed when this end was opened.
    awaited: Option<u64>,
}

impl PipeEnd {
    fn open(pipe: Rc<Pipe>, flags: OpenFlags) -> Self {
        let mut end = Self { pipe, flags, awaited: None };
        for side in end.own_sides() {
            side.open.update(|count| count + 1);
            side.ever_opened.update(|count| count + 1);
        }
        let other = end.other_side();
        end.awaited = (other.open.get() == 0).then(|| other.ever_opened.get());
        end
    }

    /// Opens a named pipe. What it held is gone once nobody has it open.
    pub(super) fn open_named(node: &SharedNode, flags: OpenFlags) -> Result<Self, Errno> {
        let in_use = if let Content::Pipe(pipe) = &node.borrow().content { pipe.upgrade() } else { None };
        let pipe = in_use.unwrap_or_else(|| Pipe::new(Anchor::of(node.clone())));
        if !flags.can_read() && flags.has(OpenFlags::NON_BLOCKING) && pipe.readers.open.get() == 0 {
            return Err(Errno::NXIO);
        }
        node.borrow_mut().content = Content::Pipe(Rc::downgrade(&pipe));
        Ok(Self::open(pipe, flags))
    }

    /// Another end of the same pipe. It waits for no partner.
    pub(super) fn reopen(&self, flags: OpenFlags) -> Self {
        let mut end = Self::open(self.pipe.clone(), flags);
        end.awaited = None;
        end
    }

    fn own_sides(&self) -> impl Iterator<Item = &Side> {
        let sides = [(&self.pipe.readers, self.flags.can_read()), (&self.pipe.writers, self.flags.can_write())];
        sides.into_iter().filter_map(|(side, is_own)| is_own.then_some(side))
    }

    fn other_side(&self) -> &Side {
        if self.flags.can_read() { &self.pipe.writers } else { &self.pipe.readers }
    }

    /// Whether the other side has been open at any time since this end was opened.
    pub(super) fn has_met_partner(&self) -> bool {
        self.awaited != Some(self.other_side().ever_opened.get())
    }

    pub(super) fn capacity(&self) -> usize {
        self.pipe.capacity.get() * PAGE
    }

    /// Does what `F_SETPIPE_SZ` does.
    pub(super) fn set_capacity(&self, bytes: u32) -> Result<(), Errno> {
        const MOST_WITHOUT_PRIVILEGE: u32 = 1 << 20;
        if bytes > MOST_WITHOUT_PRIVILEGE {
            return Err(if bytes > 1 << 31 { Errno::INVAL } else { Errno::PERM });
        }
        let pages = (bytes as usize).div_ceil(PAGE).next_power_of_two();
        if pages < self.pipe.held.borrow().pages.len() {
            return Err(Errno::BUSY);
        }
        self.pipe.capacity.set(pages);
        self.pipe.anchor.notify(event::WRITABLE);
        Ok(())
    }
}

impl Drop for PipeEnd {
    fn drop(&mut self) {
        self.own_sides().for_each(|side| side.open.update(|count| count - 1));
        if self.own_sides().any(|side| side.open.get() == 0) {
            self.pipe.anchor.notify(event::ANY);
        }
    }
}

impl Channel for PipeEnd {
    fn anchor(&self) -> &Anchor {
        &self.pipe.anchor
    }

    fn events(&self) -> u32 {
        let (pipe, reads, writes) = (&self.pipe, self.flags.can_read(), self.flags.can_write());
        event::those([
            (event::READABLE, reads && !pipe.held.borrow().pages.is_empty()),
            (event::HUNG_UP, reads && pipe.writers.open.get() == 0 && self.has_met_partner()),
            (event::WRITABLE, writes && pipe.free_pages() > 0),
            (event::ERROR, writes && pipe.readers.open.get() == 0),
        ])
    }

    fn read(&self, limit: usize, _: OpenFlags) -> Result<Vec<u8>, Errno> {
        let was_full = self.pipe.free_pages() == 0;
        let bytes = self.pipe.held.borrow_mut().read(limit);
        if bytes.is_empty() && limit > 0 && self.pipe.writers.open.get() > 0 {
            return Err(Errno::AGAIN);
        } else if was_full {
            self.pipe.anchor.notify(event::WRITABLE);
        }
        Ok(bytes)
    }

    fn write(&self, bytes: &[u8], filling: Filling) -> Result<usize, Errno> {
        if bytes.is_empty() {
            return Ok(0);
        } else if self.pipe.readers.open.get() == 0 {
            return Err(Errno::PIPE);
        }
        let most = if filling == Filling::Beyond { OVERFILL / PAGE } else { self.pipe.capacity.get() };
        let count = self.pipe.held.borrow_mut().write(bytes, most);
        if count == 0 {
            return Err(Errno::AGAIN);
        }
        self.pipe.anchor.notify(event::READABLE);
        Ok(count)
    }

    fn room(&self) -> Option<usize> {
        Some(self.pipe.free_pages() * PAGE)
    }

    fn unread(&self) -> Result<usize, Errno> {
        let held = self.pipe.held.borrow();
        Ok(held.pages.iter().map(Vec::len).sum::<usize>() - held.consumed)
    }
}

/// Gives the descriptors of a new pipe's reading and writing end. `flags` are `O_NONBLOCK` and `O_CLOEXEC`.
pub(crate) fn open_pipe(c: &mut Call<'_>, flags: i32) -> Result<[i32; 2], Errno> {
    let pipe = Pipe::new(Anchor::new(c, FileType::Pipe));
    let ends = [OpenFlags::READ, OpenFlags::WRITE].map(|access| {
        let flags = OpenFlags(flags | access);
        (Resource::Channel(Rc::new(PipeEnd::open(pipe.clone(), flags))), flags)
    });
    c.state.get_mut::<Descriptors>().open_pair(ends)
}

fn pipe(c: &mut Call<'_>, flags: i32) -> LibraryResult {
    c.guest.outside_effect()?;
    let (result, [reading, writing]) = (c.pointer(0)?, open_pipe(c, flags)?);
    c.store_int(result, reading)?;
    c.store_int(result.offset(4), writing)?;
    c.give(0)
}
