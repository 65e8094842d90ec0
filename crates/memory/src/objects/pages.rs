//! What each page of a mapping allows, and whether it has been used.
//!
//! The table covers the objects that `mmap` made, and any other object that `mprotect` has restricted. Every object
//! records what all of its pages allow ([`Object::open_to`](super::Object::open_to)), so most accesses never come here.

use std::ops::Range;

use llvet_report::{Mode, Problem};
use rangemap::RangeMap;

/// The size of a page.
pub const PAGE_SIZE: u64 = 4096;

/// What may be done with a page that is mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// Nothing, because the mapped file ends before the page.
    BeyondFile,
    /// Nothing.
    None,
    /// It may be read.
    Read,
    /// It may be read and written.
    ReadWrite,
}

impl Protection {
    /// Whether it allows this kind of access.
    #[inline(always)]
    pub fn allows(self, mode: Mode) -> bool {
        self >= if mode == Mode::Write { Self::ReadWrite } else { Self::Read }
    }
}

/// The state of a page that counts towards the limit on memory. Any other page holds zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// The program has not written it since the host last loaded or saved it. Its next write must be noted.
    Clean,
    /// The program may have written it.
    Dirty,
}

/// Pages that show a part of a file which other pages show too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mirror {
    /// The pages.
    pub addresses: Range<u64>,
    /// Any number that tells the file from others.
    pub file: u64,
    /// Where the first page lies in the file.
    pub offset: u64,
    /// Whether a write to them is copied to the others. If not, they take such copies only until they are written.
    pub is_shared: bool,
}

/// The pages, by address.
#[derive(Clone, Debug, Default)]
pub struct Pages {
    pub(crate) protection: RangeMap<u64, Protection>,
    pub(crate) usage: RangeMap<u64, Usage>,
    pub(crate) mirrors: Vec<Mirror>,
}

/// The addresses that two ranges share. It may be empty, and may then end before it starts.
pub fn intersection(first: &Range<u64>, second: &Range<u64>) -> Range<u64> {
    first.start.max(second.start)..first.end.min(second.end)
}

/// The value of the one run that holds all of `addresses`, if there is such a run.
#[inline]
fn uniform<T: Copy + Eq>(runs: &RangeMap<u64, T>, addresses: &Range<u64>) -> Option<T> {
    runs.get_key_value(&addresses.start).filter(|(run, _)| addresses.end <= run.end).map(|(_, &value)| value)
}

impl Pages {
    /// Whether an access is allowed, with nothing to note or to copy. It may refuse one that crosses into another page.
    #[inline(never)]
    pub fn are_open(&self, addresses: &Range<u64>, mode: Mode) -> bool {
        uniform(&self.protection, addresses).is_some_and(|protection| protection.allows(mode))
            && (mode == Mode::Read || uniform(&self.usage, addresses) == Some(Usage::Dirty) && !self.mirror(addresses))
    }

    /// Whether every one of the addresses is mapped.
    pub(crate) fn are_mapped(&self, addresses: &Range<u64>) -> bool {
        self.protection.gaps(addresses).next().is_none()
    }

    fn mirror(&self, addresses: &Range<u64>) -> bool {
        self.mirrors.iter().any(|mirror| mirror.is_shared && !intersection(&mirror.addresses, addresses).is_empty())
    }

    /// What the pages have against an access.
    pub(crate) fn objection(&self, addresses: &Range<u64>, mode: Mode) -> Option<Problem> {
        if !self.are_mapped(addresses) {
            return Some(Problem::Unmapped);
        }
        let mut protections = self.protection.overlapping(addresses).map(|(_, &protection)| protection);
        Some(match protections.find(|protection| !protection.allows(mode))? {
            Protection::BeyondFile => Problem::BeyondFile,
            Protection::None => Problem::InaccessiblePage,
            Protection::Read | Protection::ReadWrite => Problem::ReadOnlyPage,
        })
    }

    /// The parts of `addresses` that may hold something other than zeros.
    pub(crate) fn used(&self, addresses: &Range<u64>) -> Vec<(Range<u64>, Usage)> {
        self.usage.overlapping(addresses).map(|(run, &usage)| (intersection(run, addresses), usage)).collect()
    }

    /// The parts of `addresses` that are not dirty.
    pub(crate) fn unwritten(&self, addresses: &Range<u64>) -> Vec<Range<u64>> {
        let clean = self.used(addresses).into_iter().filter(|&(_, usage)| usage == Usage::Clean);
        self.usage.gaps(addresses).chain(clean.map(|(run, _)| run)).collect()
    }

    /// Each part of `written` that shows elsewhere too, with the address at which it does.
    pub(crate) fn reflections(&self, written: &Range<u64>) -> Vec<(Range<u64>, u64)> {
        let mut reflections = Vec::new();
        for source in &self.mirrors {
            let part = intersection(&source.addresses, written);
            if part.is_empty() || !source.is_shared {
                continue;
            }
            let offsets = source.offset_of(part.start)..source.offset_of(part.end);
            for target in self.mirrors.iter().filter(|&target| target.file == source.file && target != source) {
                let shared = intersection(&offsets, &(target.offset..target.offset_of(target.addresses.end)));
                if shared.is_empty() {
                    continue;
                }
                let to = target.address_of(shared.start)..target.address_of(shared.end);
                for to in if target.is_shared { vec![to] } else { self.unwritten(&to) } {
                    let from = source.address_of(target.offset_of(to.start));
                    reflections.push((from..from + (to.end - to.start), to.start));
                }
            }
        }
        reflections
    }
}

impl Mirror {
    /// Where an address of these pages, or their end, lies in the file.
    fn offset_of(&self, address: u64) -> u64 {
        self.offset + (address - self.addresses.start)
    }

    fn address_of(&self, offset: u64) -> u64 {
        self.addresses.start + (offset - self.offset)
    }
}
