//! `directory_iterator` and `recursive_directory_iterator`.
//!
//! An iterator is a shared pointer, empty at the end. Its block holds the `directory_entry` that it stands at, and the
//! rest of the walk is kept here, by the block's address.

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::error::{Context, Error, Reporter};
use super::owner::{CONTENTS, SharedPointer};
use super::path;
use super::status::{Entry, FileType, Listing, is_directory};
use crate::call::{Call, Errno, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::WORD;
use crate::cxx::names::Members;

const CLASS: &str = "St16__directory_walk";
const PLAIN: &str = "{filesystem}18directory_iterator";
const RECURSIVE: &str = "{filesystem}28recursive_directory_iterator";
/// A `directory_entry` is a path and a type.
const ENTRY_SIZE: u64 = path::SIZE + WORD;

/// The bits of `directory_options`.
const FOLLOW_LINKS: u8 = 1;
const SKIP_DENIED: u8 = 2;

#[derive(Clone, Default)]
struct Walks(FxHashMap<u64, Walk>);

#[derive(Clone)]
struct Walk {
    /// The open folders, innermost last.
    folders: Vec<Listing>,
    entry: Entry,
    options: u8,
    /// Whether the next step may enter `entry`.
    is_pending: bool,
}

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{filesystem}18directory_iterator {filesystem}28recursive_directory_iterator",
        &[
            on_linux64(
                "C1ERKNS0_4pathENS_17directory_optionsEPSt10error_code",
                sig!(fn(Ptr, Ptr, Char, Ptr)),
                construct,
            ),
            on_linux64("deEv", sig!(fn(Ptr) -> Ptr), |c| {
                let (block, _) = walk(c)?;
                c.give(block.offset(CONTENTS))
            }),
            on_linux64("ppEv", sig!(fn(Ptr) -> Ptr), increment),
            on_linux64("9incrementERSt10error_code", sig!(fn(Ptr, Ptr) -> Ptr), increment),
        ],
    ),
    (
        RECURSIVE,
        &[
            on_linux64("7optionsEv", sig!(fn(Ptr) -> Char), |c| {
                let options = walk(c)?.1.options;
                c.give(u32::from(options))
            }),
            on_linux64("5depthEv", sig!(fn(Ptr) -> Int), |c| {
                let depth = walk(c)?.1.folders.len() as i32 - 1;
                c.give(depth)
            }),
            on_linux64("17recursion_pendingEv", sig!(fn(Ptr) -> Bool), |c| {
                let is_pending = walk(c)?.1.is_pending;
                c.give(is_pending)
            }),
            on_linux64("25disable_recursion_pendingEv", sig!(fn(Ptr)), |c| {
                walk(c)?.1.is_pending = false;
                c.give(())
            }),
            on_linux64("3popEv", sig!(fn(Ptr)), pop),
            on_linux64("3popERSt10error_code", sig!(fn(Ptr, Ptr)), pop),
        ],
    ),
    (
        CLASS,
        &[on_linux64("10_M_disposeEv", sig!(fn(Ptr)), |c| {
            let block = c.pointer(0)?;
            let walk = c.state.get_mut::<Walks>().0.remove(&block.address);
            walk.into_iter().flat_map(|walk| walk.folders).try_for_each(|folder| folder.close(c))?;
            path::destroy_private(c, block.offset(CONTENTS))?;
            c.give(())
        })],
    ),
];

impl Walk {
    /// Goes to the next entry of the innermost folder that has one, and says whether any has.
    fn advance(&mut self, c: &mut Call<'_>) -> Result<bool, Failure> {
        while let Some(folder) = self.folders.last() {
            if let Some(entry) = folder.next(c)? {
                self.entry = entry;
                return Ok(true);
            }
            self.leave(c)?;
        }
        Ok(false)
    }

    fn leave(&mut self, c: &mut Call<'_>) -> Result<(), Failure> {
        self.folders.pop().map_or(Ok(()), |folder| folder.close(c))
    }

    fn enter(&mut self, opened: Result<Listing, Failure>) -> Result<(), Failure> {
        match opened {
            Err(Failure::Errno(Errno::ACCES)) if self.options & SKIP_DENIED != 0 => Ok(()),
            _ => opened.map(|folder| self.folders.push(folder)),
        }
    }

    fn descend(&mut self, c: &mut Call<'_>) -> Result<bool, Failure> {
        let is_folder = match self.entry.file_type {
            _ if !std::mem::replace(&mut self.is_pending, true) => false,
            FileType::Link => self.options & FOLLOW_LINKS != 0 && is_directory(c, &self.entry.path)?,
            file_type => file_type == FileType::Directory,
        };
        if is_folder && let Some(folder) = self.folders.last() {
            let opened = folder.open_entry(c, &self.entry);
            self.enter(opened)?;
        }
        self.advance(c)
    }

    /// Makes the `directory_entry` in a block, and keeps the walk for it.
    fn publish(self, c: &mut Call<'_>, block: Pointer) -> Result<(), Stop> {
        path::construct_private(c, block.offset(CONTENTS), &self.entry.path)?;
        c.guest.write(block.offset(CONTENTS + path::SIZE), &[self.entry.file_type as u8])?;
        c.state.get_mut::<Walks>().0.insert(block.address, self);
        Ok(())
    }
}

/// The block and the walk of the iterator in the first argument, which must not be at its end.
fn walk<'a>(c: &'a mut Call<'_>) -> Result<(Pointer, &'a mut Walk), Stop> {
    let Some(block) = SharedPointer(c.pointer(0)?).block(c)? else {
        return Err(c.misuse(format_args!("gets an iterator that is at its end")));
    };
    match c.state.get::<Walks>().0.get(&block.address).map(|walk| walk.folders.is_empty()) {
        None => Err(c.invalid_handle(block, "a directory iterator")),
        Some(true) => Err(c.misuse(format_args!("gets an iterator of which a copy has reached the end"))),
        Some(false) => Ok((block, c.state.get_mut::<Walks>().0.get_mut(&block.address).ok_or(Stop)?)),
    }
}

fn construct(c: &mut Call<'_>) -> LibraryResult {
    let (this, folder, code) = (SharedPointer(c.pointer(0)?), path::argument(c, 1)?, c.pointer(3)?);
    let entry = Entry { path: Vec::new(), file_type: FileType::None };
    let mut walk = Walk { folders: Vec::new(), entry, options: c.character(2)? as u8, is_pending: true };
    this.construct_empty(c)?;
    let context = match c.class() {
        PLAIN => "directory iterator cannot open directory",
        _ => "recursive directory iterator cannot open directory",
    };
    let result = walk.enter(Listing::open(c, &folder)).and_then(|()| walk.advance(c)).context(context, &[&folder]);
    if Reporter((!code.is_null()).then_some(code)).settle(c, result)? == Some(true) {
        let block = this.construct(c, CLASS, ENTRY_SIZE)?;
        walk.publish(c, block)?;
    }
    c.give(())
}

/// Moves the iterator by `step`, which says whether it found an entry. `contexts` are what an exception says for an
/// iterator that was at its end, and for any other.
fn take_step(
    c: &mut Call<'_>,
    contexts: [&'static str; 2],
    step: fn(&mut Walk, &mut Call<'_>) -> Result<bool, Failure>,
) -> LibraryResult {
    let this = SharedPointer(c.pointer(0)?);
    let reporter = Reporter((c.parameter_count() > 1).then(|| c.pointer(1)).transpose()?);
    let result: Result<bool, Error> = if this.block(c)?.is_some() {
        let (block, mut walk) = walk(c).map(|(block, walk)| (block, walk.clone()))?;
        let result = step(&mut walk, c).context(contexts[1], &[]);
        if let Err(Error::Other(failure)) = result {
            return Err(failure);
        }
        path::destroy_private(c, block.offset(CONTENTS))?;
        walk.publish(c, block)?;
        result
    } else {
        Err(Errno::INVAL.into()).context(contexts[0], &[])
    };
    let has_entry = matches!(result, Ok(true));
    let finish = move |c: &mut Call<'_>, ()| {
        reporter.settle(c, result)?;
        c.give(this.0)
    };
    if has_entry { finish(c, ()) } else { this.reset(c, finish) }
}

fn increment(c: &mut Call<'_>) -> LibraryResult {
    if c.class() == PLAIN {
        let contexts = ["cannot advance non-dereferenceable directory iterator", "directory iterator cannot advance"];
        return take_step(c, contexts, Walk::advance);
    }
    take_step(c, ["cannot increment recursive directory iterator"; 2], Walk::descend)
}

fn pop(c: &mut Call<'_>) -> LibraryResult {
    let contexts =
        ["non-dereferenceable recursive directory iterator cannot pop", "recursive directory iterator cannot pop"];
    take_step(c, contexts, |walk, c| walk.leave(c).and_then(|()| walk.advance(c)))
}
