//! The pages that show a file or shared memory, and how they are kept in step with it.
//!
//! A mapping holds a copy of its bytes. A write to the file is shown in the copies at once. A write to a shared copy is
//! stored in the file before anything can look there: a read, a new mapping, or another process. Where two mappings
//! of one process show the same bytes, memory itself copies each write.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::SeekFrom;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use llvet_machine::{Mirror, Protection, intersection};
use llvet_semantics::Stop;
use rangemap::RangeMap;
use rustix::fs::OFlags;

use super::Identity;
use super::descriptor::{Descriptors, Resource, descriptor_metadata, with_flag};
use super::tree::{Device, SharedNode};
use crate::call::{Call, Errno, Failure, Part};
use crate::linux::clock::real_time;
use crate::linux::process::PAGE_SIZE;

/// How many bytes are moved at a time.
const PIECE: u64 = 1 << 20;

/// A process's mapped pages, by address.
#[derive(Clone, Default)]
pub(crate) struct Mappings {
    pub(crate) settings: RangeMap<u64, Settings>,
    /// Private anonymous pages have none.
    pub(crate) sources: RangeMap<u64, Source>,
    /// The count of [`Changes`] when the process last stopped running.
    changes_seen: u64,
}

impl Mappings {
    /// What a shared page shows at this address, as a file and an offset. That is the same in every process.
    pub(crate) fn shared_place(&self, address: u64) -> Option<(Identity, u64)> {
        let source = self.sources.get(&address).filter(|source| source.is_shared)?;
        Some((source.backing.identity, address.wrapping_add(source.displacement)))
    }
}

/// What the program has asked for a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Settings {
    pub protection: Protection,
    pub is_locked: bool,
    pub is_hidden_from_child: bool,
    pub is_wiped_in_child: bool,
}

/// What pages show.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Source {
    pub backing: Backing,
    /// Added to an address, with wrapping, it gives the offset in the backing.
    pub displacement: u64,
    pub is_shared: bool,
    /// Whether the pages may be made writable.
    pub may_write: bool,
}

/// A file or a piece of shared memory, which outlives its descriptors while it is mapped.
#[derive(Clone)]
pub(crate) struct Backing {
    store: Store,
    identity: Identity,
}

#[derive(Clone)]
enum Store {
    /// Its size, and the pages that were ever stored by their offset.
    Anonymous(u64, Rc<RefCell<BTreeMap<u64, Vec<u8>>>>),
    Memory(SharedNode),
    Host(Rc<File>),
}

/// Counts the changes that all processes make to what could be mapped.
#[derive(Default)]
struct Changes(u64);

impl Part for Changes {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl PartialEq for Backing {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Backing {}

impl Backing {
    /// New shared memory, which holds zeros.
    pub(crate) fn anonymous(size: u64) -> Self {
        let pages = Rc::default();
        Self { identity: Identity(u64::MAX, Rc::as_ptr(&pages) as u64), store: Store::Anonymous(size, pages) }
    }

    /// The file of a descriptor; `None` for `/dev/zero`, which is mapped as anonymous memory is.
    pub(crate) fn of_descriptor(c: &Call<'_>, number: i32) -> Result<Option<Self>, Errno> {
        let store = match &c.state.get::<Descriptors>().get(number)?.object {
            Resource::Memory(node) => Store::Memory(node.clone()),
            Resource::Host(file, _) => Store::Host(file.clone()),
            Resource::Device(Device::Zero) => return Ok(None),
            _ => return Err(Errno::NODEV),
        };
        Ok(Some(Self { store, identity: descriptor_metadata(c, number)?.identity() }))
    }

    pub(crate) fn is_on_host(&self) -> bool {
        matches!(self.store, Store::Host(_))
    }

    pub(crate) fn is_anonymous(&self) -> bool {
        matches!(self.store, Store::Anonymous(..))
    }

    fn size(&self) -> u64 {
        match &self.store {
            Store::Anonymous(size, _) => *size,
            Store::Memory(node) => node.borrow().bytes().len() as u64,
            Store::Host(file) => file.metadata().map_or(0, |metadata| metadata.len()),
        }
    }

    /// The first run of bytes that is stored among `offsets`, which lie in the backing, with its offset.
    fn first_piece(&self, offsets: &Range<u64>) -> std::io::Result<Option<(u64, Vec<u8>)>> {
        let length = (offsets.end - offsets.start).min(PIECE) as usize;
        let bytes = match &self.store {
            Store::Anonymous(_, pages) => {
                return Ok(pages.borrow().range(offsets.clone()).next().map(|(&at, page)| (at, page.clone())));
            }
            Store::Memory(node) => node.borrow().bytes()[offsets.start as usize..][..length].to_vec(),
            Store::Host(file) => {
                let mut bytes = vec![0; length];
                file.read_exact_at(&mut bytes, offsets.start).map(|()| bytes)?
            }
        };
        Ok(Some((offsets.start, bytes)))
    }

    /// Replaces bytes that lie in the backing, from the start of a page on.
    fn write(&self, offset: u64, bytes: &[u8], now: u64) -> Result<(), Errno> {
        match &self.store {
            Store::Anonymous(_, pages) => {
                let offsets = (offset..).step_by(PAGE_SIZE as usize);
                pages.borrow_mut().extend(offsets.zip(bytes.chunks(PAGE_SIZE as usize).map(Vec::from)));
            }
            Store::Memory(node) => {
                let mut node = node.borrow_mut();
                node.write_at(offset, bytes)?;
                node.times.touch(now);
            }
            Store::Host(file) => with_flag(file, OFlags::APPEND, false, |file| file.write_all_at(bytes, offset))?,
        }
        Ok(())
    }
}

/// A run of pages, and what it shows.
struct View {
    addresses: Range<u64>,
    source: Source,
}

impl View {
    fn offsets(&self) -> Range<u64> {
        let offset = |address: u64| address.wrapping_add(self.source.displacement);
        offset(self.addresses.start)..offset(self.addresses.end)
    }

    /// The addresses that show some of these offsets.
    fn showing(&self, offsets: &Range<u64>) -> Option<Range<u64>> {
        let shown = Some(intersection(&self.offsets(), offsets)).filter(|shown| !shown.is_empty())?;
        Some(shown.start.wrapping_sub(self.source.displacement)..shown.end.wrapping_sub(self.source.displacement))
    }

    /// Shows bytes of the backing, and says whether that changed any. A private page that was written keeps its own.
    fn show(&self, c: &mut Call<'_>, offset: u64, bytes: &[u8]) -> bool {
        let Some(addresses) = self.showing(&(offset..offset + bytes.len() as u64)) else { return false };
        let pages = c.guest.pages();
        let runs = if self.source.is_shared { vec![addresses] } else { pages.unwritten(&addresses) };
        runs.into_iter().fold(false, |has_changed, run| {
            let first = run.start.wrapping_add(self.source.displacement) - offset;
            pages.load(run.start, &bytes[first as usize..][..(run.end - run.start) as usize]) || has_changed
        })
    }

    /// Clears what lies beyond the end of the backing, and makes the whole pages there inaccessible.
    fn show_size(&self, c: &mut Call<'_>) {
        let size = self.source.backing.size();
        let end = size.next_multiple_of(PAGE_SIZE);
        self.show(c, size, &vec![0; (end - size) as usize]);
        if let Some(beyond) = self.showing(&(end..u64::MAX)) {
            c.guest.pages().discard(&beyond);
        }
        apply_protection(c, &self.addresses);
    }

    /// Reads all that it shows. `changed` gets each piece that was not there yet.
    fn load(&self, c: &mut Call<'_>, changed: fn(&mut Call<'_>, &[u8])) -> Result<(), Stop> {
        let mut left = intersection(&self.offsets(), &(0..self.source.backing.size()));
        while !left.is_empty() {
            let piece = self.source.backing.first_piece(&left);
            let piece = piece.map_err(|error| c.unsupported(format_args!("with a mapped file that fails: {error}")))?;
            let Some((offset, bytes)) = piece else { break };
            if self.show(c, offset, &bytes) {
                changed(c, &bytes);
            }
            c.guest.check_room()?;
            left.start = offset + bytes.len() as u64;
        }
        Ok(())
    }

    /// Stores in the backing what the program has written to it, if it is shared.
    fn store(&self, c: &mut Call<'_>) -> Result<(), Errno> {
        let dirty = if self.source.is_shared { c.guest.pages().dirty(&self.addresses) } else { Vec::new() };
        for run in dirty {
            let inside = self.showing(&(0..self.source.backing.size())).unwrap_or_default();
            let Range { start, end } = intersection(&run, &inside);
            for address in (start..end).step_by(PIECE as usize) {
                let bytes = c.guest.pages().save(&(address..end.min(address + PIECE)));
                self.source.backing.write(address.wrapping_add(self.source.displacement), &bytes, real_time(c))?;
            }
            c.guest.pages().mark_clean(&run);
            c.state.get_mut::<Changes>().0 += 1;
        }
        Ok(())
    }
}

/// Every address that a page can have.
pub(crate) const EVERYWHERE: Range<u64> = 0..u64::MAX;

fn views_in(c: &Call<'_>, addresses: &Range<u64>) -> Vec<View> {
    let sources = c.state.get::<Mappings>().sources.overlapping(addresses);
    sources.map(|(run, source)| View { addresses: intersection(run, addresses), source: source.clone() }).collect()
}

fn views_of(c: &Call<'_>, backing: &Backing) -> Vec<View> {
    views_in(c, &EVERYWHERE).into_iter().filter(|view| view.source.backing == *backing).collect()
}

/// The mappings of a descriptor's file.
fn views_of_descriptor(c: &Call<'_>, number: i32) -> Vec<View> {
    if c.state.get::<Mappings>().sources.is_empty() {
        return Vec::new();
    }
    Backing::of_descriptor(c, number).ok().flatten().map_or(Vec::new(), |backing| views_of(c, &backing))
}

/// Tells memory what these pages allow.
pub(crate) fn apply_protection(c: &mut Call<'_>, addresses: &Range<u64>) {
    for (run, settings) in c.state.get::<Mappings>().settings.overlapping(addresses) {
        c.guest.pages().protect(&intersection(run, addresses), settings.protection);
    }
    for view in views_in(c, addresses) {
        if let Some(beyond) = view.showing(&(view.source.backing.size().next_multiple_of(PAGE_SIZE)..u64::MAX)) {
            c.guest.pages().protect(&beyond, Protection::BeyondFile);
        }
    }
}

/// Fills pages that are new, or whose contents were discarded, with what they show.
pub(crate) fn load_pages(c: &mut Call<'_>, addresses: &Range<u64>) -> Result<(), Failure> {
    for view in views_in(c, addresses) {
        views_of(c, &view.source.backing).iter().try_for_each(|other| other.store(c))?;
        view.load(c, |_, _| {})?;
    }
    Ok(())
}

/// Stores what has been written to the shared ones among these pages.
pub(crate) fn store_pages(c: &mut Call<'_>, addresses: &Range<u64>) -> Result<(), Stop> {
    let stored = views_in(c, addresses).iter().try_for_each(|view| view.store(c));
    stored.map_err(|errno| c.unsupported(format_args!("with a mapped file that fails with error {}", errno.0)))
}

/// Tells memory which pages show bytes that others show too. It follows every change of the sources.
pub(crate) fn find_mirrors(c: &mut Call<'_>) {
    let mut views = views_in(c, &EVERYWHERE);
    views.sort_by_key(|view| (view.source.backing.identity.0, view.source.backing.identity.1, view.offsets().start));
    let mut mirrors = Vec::new();
    for (file, group) in (0..).zip(views.chunk_by(|first, second| first.source.backing == second.source.backing)) {
        if !group.iter().any(|view| view.source.is_shared && view.source.may_write) {
            continue;
        }
        let mut reached = 0;
        for (index, view) in group.iter().enumerate() {
            let Range { start: offset, end } = view.offsets();
            if offset < reached || group.get(index + 1).is_some_and(|next| next.offsets().start < end) {
                mirrors.push(Mirror {
                    addresses: view.addresses.clone(),
                    file,
                    offset,
                    is_shared: view.source.is_shared,
                });
            }
            reached = reached.max(end);
        }
    }
    c.guest.pages().set_mirrors(mirrors);
}

/// Brings a descriptor's file up to date with its mappings. It comes before each read of the file.
pub(super) fn store_changes(c: &mut Call<'_>, number: i32) -> Result<(), Errno> {
    views_of_descriptor(c, number).iter().try_for_each(|view| view.store(c))
}

fn note_change(c: &mut Call<'_>, number: i32) {
    if c.state.get::<Descriptors>().get(number).is_ok_and(|file| matches!(file.object, Resource::Memory(_))) {
        c.state.get_mut::<Changes>().0 += 1;
    }
}

/// Shows in a file's mappings the `bytes` that were just written through a descriptor.
pub(super) fn show_write(c: &mut Call<'_>, number: i32, bytes: &[u8]) -> Result<(), Failure> {
    note_change(c, number);
    for view in views_of_descriptor(c, number) {
        let end = c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?;
        view.show(c, end.saturating_sub(bytes.len() as u64), bytes);
        apply_protection(c, &view.addresses);
    }
    Ok(())
}

/// Shows in a file's mappings that its size has changed.
pub(super) fn show_size(c: &mut Call<'_>, number: i32) -> Result<(), Failure> {
    note_change(c, number);
    views_of_descriptor(c, number).iter().for_each(|view| view.show_size(c));
    Ok(())
}

/// Lets other processes see what this one has written to shared pages. It is called when the process stops running.
pub(crate) fn before_switch(c: &mut Call<'_>) -> Result<(), Stop> {
    store_pages(c, &EVERYWHERE)?;
    c.state.get_mut::<Mappings>().changes_seen = c.state.get::<Changes>().0;
    Ok(())
}

/// Shows what other processes have written. It is called when the process runs again.
pub(crate) fn after_switch(c: &mut Call<'_>) -> Result<(), Stop> {
    let has_news = c.state.get::<Mappings>().changes_seen != c.state.get::<Changes>().0;
    for view in views_in(c, &EVERYWHERE).iter().filter(|view| has_news || view.source.backing.is_on_host()) {
        view.load(c, |c, bytes| c.guest.pages().expose_if_addressed(bytes))?;
        view.show_size(c);
    }
    Ok(())
}
