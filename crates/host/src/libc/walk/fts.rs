//! `<fts.h>`: a walk that hands out one entry at a time.

use llvet_machine::Pointer;
use llvet_semantics::{Scalar, Stop};
use rustc_hash::FxHashMap;

use super::{Origin, ends_in_dots, last_name, status_size};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::sort::ordering;
use crate::linux::fs::status::{path_metadata, write_stat};
use crate::linux::fs::{FileType, LastLink, Metadata};

// The options.
const FOLLOW_ROOTS: i32 = 0x01;
const LOGICAL: i32 = 0x02;
const STAY: i32 = 0x04;
const NO_STATUS: i32 = 0x08;
const PHYSICAL: i32 = 0x10;
const SEE_DOTS: i32 = 0x20;
const ONE_DEVICE: i32 = 0x40;

// The fields of `FTSENT` that lie at the same place on every target.
const CYCLE: u64 = 0;
const PARENT: u64 = 8;
const ACCESS_PATH: u64 = 40;
const PATH: u64 = 48;
const ERROR: u64 = 56;
const PATH_LENGTH: u64 = 64;
const NAME_LENGTH: u64 = 66;
const STATUS: u64 = 104;
const NAME: u64 = 112;

/// Each name is looked up by its whole path, which Linux limits.
const LONGEST_PATH: usize = 4095;

/// `fts_info`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Info {
    Folder = 1,
    Cycle = 2,
    Other = 3,
    Unreadable = 4,
    Dot = 5,
    Finished = 6,
    File = 8,
    NoStatus = 10,
    Unexamined = 11,
    Link = 12,
    DanglingLink = 13,
}

/// An `FTSENT`. Its block also holds its name, its path and its status.
#[derive(Clone)]
struct Entry {
    record: Pointer,
    path: Vec<u8>,
    info: Info,
    metadata: Option<Metadata>,
    is_skipped: bool,
}

/// The entries of one folder that are left, last first. So the last is the one that the walk is at.
type Level = Vec<Entry>;

#[derive(Clone)]
struct Walk {
    options: i32,
    compare: Pointer,
    origin: Origin,
    /// The parent of the roots.
    above: Pointer,
    levels: Vec<Level>,
    has_begun: bool,
}

/// The open walks, by address.
#[derive(Clone, Default)]
struct Walks(FxHashMap<u64, Walk>);

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("fts_open fts64_open", sig!(fn(Ptr, Int, Ptr) -> Ptr), open).calling_back(),
    on_linux64("fts_read fts64_read", sig!(fn(Ptr) -> Ptr), |c| {
        let (handle, walk) = take_walk(c)?;
        walk.advance(c, handle)
    })
    .calling_back(),
    on_linux64("fts_set fts64_set", sig!(fn(Ptr, Ptr, Int) -> Int), |c| {
        const NONE: i32 = 3;
        const SKIP: i32 = 4;
        let ((handle, mut walk), record, order) = (take_walk(c)?, c.pointer(1)?, c.int(2)?);
        let current = walk.levels.last_mut().and_then(|level| level.last_mut());
        match current.filter(|entry| entry.record.address == record.address) {
            Some(entry) if matches!(order, 0 | NONE | SKIP) => entry.is_skipped = order == SKIP,
            _ => return Err(c.unsupported(format_args!("other than with `FTS_SKIP` of the latest entry")).into()),
        }
        c.state.get_mut::<Walks>().0.insert(handle.address, walk);
        c.give(0)
    }),
    on_linux64("fts_close fts64_close", sig!(fn(Ptr) -> Int), |c| {
        let (handle, walk) = take_walk(c)?;
        let records = walk.levels.iter().flatten().map(|entry| entry.record);
        records.chain([walk.above, handle]).try_for_each(|block| c.free_private_block(block))?;
        walk.origin.go_to(c, b".")?;
        c.give(0)
    }),
];

fn take_walk(c: &mut Call<'_>) -> Result<(Pointer, Walk), Stop> {
    let handle = c.pointer(0)?;
    let walk = c.state.get_mut::<Walks>().0.remove(&handle.address);
    walk.map(|walk| (handle, walk)).ok_or_else(|| c.invalid_handle(handle, "an open walk"))
}

/// The offset of `fts_level`, which `fts_info` follows.
fn level_offset(c: &Call<'_>) -> u64 {
    c.target().x86_64_or(96, 92)
}

fn own_name(path: &[u8]) -> &[u8] {
    if path == b"/" { path } else { &path[last_name(path)..] }
}

fn set_name(c: &mut Call<'_>, record: Pointer, name: &[u8]) -> Result<(), Stop> {
    c.write_text(record.offset(NAME), name)?;
    c.guest.store(record.offset(NAME_LENGTH), &Scalar::int(16, name.len() as u64))
}

fn open(c: &mut Call<'_>) -> LibraryResult {
    let (mut slot, mut options, compare) = (c.pointer(0)?, c.int(1)?, c.pointer(2)?);
    if options >> 8 != 0 {
        return Err(Errno::INVAL.into());
    } else if options & NO_STATUS != 0 && options & (PHYSICAL | LOGICAL | SEE_DOTS) != PHYSICAL {
        return Err(c.unsupported(format_args!("with `FTS_NOSTAT` in other than a plain physical walk")).into());
    } else if options & LOGICAL != 0 {
        options |= STAY;
    }
    let mut paths = Vec::new();
    while let Some(path) = Some(c.load_pointer(slot)?).filter(|path| !path.is_null()) {
        paths.push(Some(c.text(path)?.to_vec()).filter(|path| !path.is_empty()).ok_or(Errno::NOENT)?);
        slot = slot.offset(c.word_size());
    }
    if !compare.is_null() {
        // glibc leaves roots that compare equal in reverse.
        paths.reverse();
    }
    let origin = if options & STAY == 0 { Origin::here(c)? } else { Origin::UNMOVED };
    let above = c.private_block(NAME + 1)?;
    c.write_record(above, NAME + 1, &[(level_offset(c), 2, -1)])?;
    let walk = Walk { options, compare, origin, above, levels: Vec::new(), has_begun: false };
    let roots = paths.into_iter().map(|path| walk.entry(c, path)).collect::<Result<_, _>>()?;
    let handle = c.private_block(1)?;
    Sorter { walk, handle, waiting: roots, sorted: Vec::new() }.start(c)
}

impl Walk {
    fn has(&self, option: i32) -> bool {
        self.options & option != 0
    }

    /// The folders that the walk is in, or at.
    fn open_entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.levels.iter().filter_map(|level| level.last())
    }

    /// Makes the entry for a root, or for a name in the folder that the walk is at.
    fn entry(&self, c: &mut Call<'_>, path: Vec<u8>) -> Result<Entry, Failure> {
        let depth = self.levels.len();
        // Until the walk reaches a root, its name is its whole path, by which the roots are sorted.
        let (name, length) = (if depth == 0 { &path[..] } else { own_name(&path) }, path.len() as u64);
        if self.origin.name(&path).text.len() > LONGEST_PATH {
            return Err(c.unsupported(format_args!("of a path of {length} bytes")).into());
        }
        let status_offset = (NAME + 2 * (length + 1)).next_multiple_of(8);
        let record = c.private_block(status_offset + status_size(c))?;
        let own_path = record.offset(NAME + length + 1);
        let sizes = [(PATH_LENGTH, 2, length as i64), (level_offset(c), 2, depth as i64)];
        c.write_record(record, status_offset + status_size(c), &sizes)?;
        set_name(c, record, name)?;
        c.write_text(own_path, &path)?;
        let parent = self.open_entries().next_back().map_or(self.above, |parent| parent.record);
        let access = if depth == 0 || self.has(STAY) { own_path } else { record.offset(NAME) };
        for (field, value) in
            [(PARENT, parent), (ACCESS_PATH, access), (PATH, own_path), (STATUS, record.offset(status_offset))]
        {
            c.store_pointer(record.offset(field), value)?;
        }
        let is_dot = depth > 0 && ends_in_dots(&path);
        let mut entry = Entry { record, path, info: Info::NoStatus, metadata: None, is_skipped: false };
        let info = self.examine(c, &mut entry, is_dot)?;
        entry.metadata.map_or(Ok(()), |metadata| write_stat(c, record.offset(status_offset), &metadata))?;
        entry.set_info(c, info)?;
        Ok(entry)
    }

    fn examine(&self, c: &mut Call<'_>, entry: &mut Entry, is_dot: bool) -> Result<Info, Failure> {
        let (name, follows) =
            (self.origin.name(&entry.path), self.has(LOGICAL) || self.levels.is_empty() && self.has(FOLLOW_ROOTS));
        let metadata = match path_metadata(c, &name, if follows { LastLink::Follow } else { LastLink::Keep }) {
            Err(Failure::Errno(errno)) => {
                entry.metadata = path_metadata(c, &name, LastLink::Keep).ok();
                if entry.metadata.is_some() {
                    return Ok(Info::DanglingLink);
                }
                c.store_int(entry.record.offset(ERROR), errno.0)?;
                return Ok(Info::NoStatus);
            }
            found => found?,
        };
        entry.metadata = Some(metadata);
        let is_same = |open: &&Entry| open.metadata.is_some_and(|open| open.identity() == metadata.identity());
        Ok(match (metadata.file_type, self.open_entries().find(is_same)) {
            (FileType::Directory, _) if is_dot => Info::Dot,
            (FileType::Directory, Some(ancestor)) => {
                c.store_pointer(entry.record.offset(CYCLE), ancestor.record)?;
                Info::Cycle
            }
            (FileType::Directory, None) => Info::Folder,
            _ if self.has(NO_STATUS) && !self.levels.is_empty() => Info::Unexamined,
            (FileType::Link, _) => Info::Link,
            (FileType::Regular, _) => Info::File,
            _ => Info::Other,
        })
    }

    fn advance(mut self, c: &mut Call<'_>, handle: Pointer) -> LibraryResult {
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        let Some(mut current) = self.open_entries().next_back().cloned().filter(|_| has_begun) else {
            return self.give_current(c, handle);
        };
        if current.info != Info::Folder {
            c.free_private_block(current.record)?;
            let level = self.levels.last_mut().expect("the current entry is in the last level");
            level.pop();
            if !level.is_empty() {
                return self.give_current(c, handle);
            }
            self.levels.pop();
            return self.finish_folder(c, handle, Info::Finished);
        }
        let device = |entry: &Entry| entry.metadata.map(|metadata| metadata.device);
        current.is_skipped |= self.has(ONE_DEVICE) && self.open_entries().next().and_then(device) != device(&current);
        match if current.is_skipped { Ok(Vec::new()) } else { self.children(c, &current.path) } {
            Err(Failure::Errno(errno)) => {
                c.store_int(current.record.offset(ERROR), errno.0)?;
                self.finish_folder(c, handle, Info::Unreadable)
            }
            Ok(children) if children.is_empty() => self.finish_folder(c, handle, Info::Finished),
            children => Sorter { walk: self, handle, waiting: children?, sorted: Vec::new() }.start(c),
        }
    }

    fn children(&self, c: &mut Call<'_>, path: &[u8]) -> Result<Vec<Entry>, Failure> {
        self.origin.require_readable(c, path)?;
        let paths = self.origin.paths_in(c, path)?.into_iter();
        paths.filter(|path| self.has(SEE_DOTS) || !ends_in_dots(path)).map(|path| self.entry(c, path)).collect()
    }

    fn finish_folder(mut self, c: &mut Call<'_>, handle: Pointer, info: Info) -> LibraryResult {
        if let Some(folder) = self.levels.last_mut().and_then(|level| level.last_mut()) {
            folder.set_info(c, info)?;
        }
        self.give_current(c, handle)
    }

    fn give_current(self, c: &mut Call<'_>, handle: Pointer) -> LibraryResult {
        if let [roots] = &self.levels[..]
            && let Some(root) = roots.last()
        {
            set_name(c, root.record, own_name(&root.path))?;
        }
        let mut open = self.open_entries().rev();
        let (current, parent) = (open.next().map(|entry| entry.record), open.next());
        let entered = self.origin.go_to(c, parent.map_or(b".", |parent| &parent.path));
        drop(open);
        c.state.get_mut::<Walks>().0.insert(handle.address, self);
        entered?;
        c.give(current.ok_or(Errno(0))?)
    }
}

impl Entry {
    fn set_info(&mut self, c: &mut Call<'_>, info: Info) -> Result<(), Stop> {
        self.info = info;
        c.guest.store(self.record.offset(level_offset(c) + 2), &Scalar::int(16, info as u64))
    }
}

/// Puts the entries of a new level in the program's order, by binary insertion.
#[derive(Clone)]
struct Sorter {
    walk: Walk,
    handle: Pointer,
    waiting: Vec<Entry>,
    sorted: Level,
}

impl Sorter {
    fn start(mut self, c: &mut Call<'_>) -> LibraryResult {
        self.waiting.reverse();
        if self.walk.compare.is_null() {
            self.sorted = std::mem::take(&mut self.waiting);
        }
        self.insert(c, 0..0)
    }

    /// Finds the place of the last waiting entry, which is in `range` of the sorted ones.
    fn insert(mut self, c: &mut Call<'_>, mut range: std::ops::Range<usize>) -> LibraryResult {
        while range.is_empty() {
            let Some(entry) = self.waiting.pop() else { return self.finish(c) };
            self.sorted.insert(range.start, entry);
            range = 0..if self.waiting.is_empty() { 0 } else { self.sorted.len() };
        }
        let (middle, slots) = (range.start.midpoint(range.end), c.private_block(16)?);
        c.store_pointers(slots, &[self.sorted[middle].record, self.waiting[self.waiting.len() - 1].record])?;
        let args = vec![c.pointer_value(slots), c.pointer_value(slots.offset(8))];
        c.call_back(self.walk.compare, args, move |c, order| {
            c.free_private_block(slots)?;
            let range = if ordering(c, &order)? <= 0 { range.start..middle } else { middle + 1..range.end };
            self.insert(c, range)
        })
    }

    fn finish(self, c: &mut Call<'_>) -> LibraryResult {
        let Self { mut walk, handle, sorted, .. } = self;
        walk.levels.extend((!sorted.is_empty()).then_some(sorted));
        if walk.has_begun {
            return walk.give_current(c, handle);
        }
        c.state.get_mut::<Walks>().0.insert(handle.address, walk);
        c.give(handle)
    }
}
