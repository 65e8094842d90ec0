//! What a program says and asks about pages that are mapped: `madvise`, `msync`, `mincore` and `mlock`.

use std::ops::Range;

use llvet_machine::{Protection, intersection};
use llvet_semantics::Stop;

use super::{change_settings, mapped_part, pages_from, unmap};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::mapped::{EVERYWHERE, Mappings, Settings, Source, load_pages, store_pages};
use crate::linux::process::PAGE_SIZE;

const DONT_NEED: i32 = 4;

/// Whether `mlockall` has asked for later mappings to be locked.
#[derive(Clone, Default)]
struct LocksFuture(bool);

pub(super) const FUNCTIONS: Table = &[
    on_linux64("madvise", sig!(fn(Ptr, Size, Int) -> Int), madvise),
    on_linux64("posix_madvise", sig!(fn(Ptr, Size, Int) -> ErrorNumber), |c| {
        // POSIX's advice may not change the contents, so glibc does not pass this one on.
        if c.int(2)? == DONT_NEED { c.give(0) } else { madvise(c) }
    }),
    on_linux64("msync", sig!(fn(Ptr, Size, Int) -> Int), msync),
    on_linux64("mincore", sig!(fn(Ptr, Size, Ptr) -> Int), mincore),
    on_linux64("mlock", sig!(fn(Ptr, Size) -> Int), |c| set_locked(c, |settings| settings.is_locked = true)),
    on_linux64("munlock", sig!(fn(Ptr, Size) -> Int), |c| set_locked(c, |settings| settings.is_locked = false)),
    on_linux64("mlockall", sig!(fn(Int) -> Int), |c| {
        const CURRENT: i32 = 1;
        const FUTURE: i32 = 2;
        const ON_FAULT: i32 = 4;
        let flags = c.int(0)?;
        if flags & (CURRENT | FUTURE) == 0 || flags & !(CURRENT | FUTURE | ON_FAULT) != 0 {
            return Err(Errno::INVAL.into());
        }
        change_settings(c, &EVERYWHERE, |settings| settings.is_locked |= flags & CURRENT != 0);
        c.state.set(LocksFuture(flags & FUTURE != 0));
        c.give(0)
    }),
    on_linux64("munlockall", sig!(fn() -> Int), |c| {
        unlock_all(c);
        c.give(0)
    }),
];

/// The settings of pages that are about to be mapped.
pub(super) fn new_settings(c: &Call<'_>, protection: Protection) -> Settings {
    let is_locked = c.state.get::<LocksFuture>().0;
    Settings { protection, is_locked, is_hidden_from_child: false, is_wiped_in_child: false }
}

/// Drops what the child of a `fork` does not inherit.
pub(crate) fn enter_child(c: &mut Call<'_>) -> Result<(), Stop> {
    unlock_all(c);
    for (addresses, settings) in c.state.get::<Mappings>().settings.clone() {
        if settings.is_hidden_from_child {
            unmap(c, &addresses)?;
        } else if settings.is_wiped_in_child {
            c.guest.pages().discard(&addresses);
        }
    }
    Ok(())
}

fn unlock_all(c: &mut Call<'_>) {
    change_settings(c, &EVERYWHERE, |settings| settings.is_locked = false);
    c.state.set(LocksFuture(false));
}

/// Fails unless all the pages are mapped, as those of the globals, the heap and the stacks are.
fn require_mapped(c: &mut Call<'_>, addresses: &Range<u64>) -> Result<(), Errno> {
    let pages = c.guest.pages();
    let mut ends = [addresses.start, addresses.end.wrapping_sub(PAGE_SIZE)].into_iter();
    let is_ordinary = ends.all(|page| pages.is_ordinary(&(page..page.saturating_add(PAGE_SIZE))));
    if addresses.is_empty() || is_ordinary || mapped_part(c, addresses) == *addresses {
        Ok(())
    } else {
        Err(Errno::NOMEM)
    }
}

fn has_locked_page(c: &Call<'_>, addresses: &Range<u64>) -> bool {
    c.state.get::<Mappings>().settings.overlapping(addresses).any(|(_, settings)| settings.is_locked)
}

fn set_locked(c: &mut Call<'_>, change: fn(&mut Settings)) -> LibraryResult {
    let (start, size) = (c.pointer(0)?.address, c.size(1)?);
    let addresses = pages_from(start - start % PAGE_SIZE, size.saturating_add(start % PAGE_SIZE))?;
    let mapped = mapped_part(c, &addresses);
    if !mapped.is_empty() {
        change_settings(c, &mapped, change);
    }
    require_mapped(c, &addresses)?;
    c.give(0)
}

fn madvise(c: &mut Call<'_>) -> LibraryResult {
    const FREE: i32 = 8;
    const DONT_FORK: i32 = 10;
    const DO_FORK: i32 = 11;
    const WIPE_ON_FORK: i32 = 18;
    const KEEP_ON_FORK: i32 = 19;
    let (start, size, advice) = (c.pointer(0)?, c.size(1)?, c.int(2)?);
    let addresses = pages_from(start.address, size)?;
    let is_ordinary = c.guest.pages().is_ordinary(&addresses);
    let has_source = !addresses.is_empty() && c.state.get::<Mappings>().sources.overlaps(&addresses);
    match advice {
        ..0 | 5..=7 => return Err(Errno::INVAL.into()),
        // These are about reading ahead, merging, huge pages, core dumps and paging out.
        0..=3 | 12..=17 | 20..=21 => {}
        DONT_NEED | FREE | DONT_FORK | DO_FORK | WIPE_ON_FORK | KEEP_ON_FORK if addresses.is_empty() => {}
        DONT_NEED | FREE if has_locked_page(c, &addresses) => return Err(Errno::INVAL.into()),
        FREE | WIPE_ON_FORK if has_source => return Err(Errno::INVAL.into()),
        // Linux takes the pages only when it runs short.
        FREE => {}
        DONT_NEED if is_ordinary && size.is_multiple_of(PAGE_SIZE) => c.zero(start, size)?,
        DONT_NEED if !is_ordinary => drop_private_contents(c, &addresses)?,
        DONT_FORK | DO_FORK if !is_ordinary => {
            change_settings(c, &addresses, |settings| settings.is_hidden_from_child = advice == DONT_FORK);
        }
        WIPE_ON_FORK | KEEP_ON_FORK if !is_ordinary => {
            change_settings(c, &addresses, |settings| settings.is_wiped_in_child = advice == WIPE_ON_FORK);
        }
        _ => return Err(c.unsupported(format_args!("with advice {advice} for this memory")).into()),
    }
    require_mapped(c, &addresses)?;
    c.give(0)
}

/// Makes private pages show their file again, or zeros.
fn drop_private_contents(c: &mut Call<'_>, addresses: &Range<u64>) -> Result<(), Failure> {
    let sources = &c.state.get::<Mappings>().sources;
    let of_files = sources.overlapping(addresses).filter(|(_, source)| !source.is_shared);
    let private = Vec::from_iter(of_files.map(|(run, _)| intersection(run, addresses)).chain(sources.gaps(addresses)));
    for run in private {
        c.guest.pages().discard(&run);
        load_pages(c, &run)?;
    }
    Ok(())
}

fn msync(c: &mut Call<'_>) -> LibraryResult {
    const ASYNCHRONOUS: i32 = 1;
    const INVALIDATE: i32 = 2;
    const SYNCHRONOUS: i32 = 4;
    const BOTH: i32 = ASYNCHRONOUS | SYNCHRONOUS;
    let flags = c.int(2)?;
    if flags & !(BOTH | INVALIDATE) != 0 || flags & BOTH == BOTH {
        return Err(Errno::INVAL.into());
    }
    let addresses = pages_from(c.pointer(0)?.address, c.size(1)?)?;
    if addresses.is_empty() {
        return c.give(0);
    } else if flags & INVALIDATE != 0 && has_locked_page(c, &addresses) {
        return Err(Errno::BUSY.into());
    }
    store_pages(c, &addresses)?;
    require_mapped(c, &addresses)?;
    c.give(0)
}

/// A page is resident if it shows a file, is locked, or has been written.
fn mincore(c: &mut Call<'_>) -> LibraryResult {
    let (addresses, vector) = (pages_from(c.pointer(0)?.address, c.size(1)?)?, c.pointer(2)?);
    require_mapped(c, &addresses)?;
    if addresses.is_empty() {
        return c.give(0);
    }
    let mut resident = c.guest.pages().used(&addresses);
    let mappings = c.state.get::<Mappings>();
    let is_file = |(_, source): &(_, &Source)| !source.backing.is_anonymous();
    let is_held = |(_, settings): &(_, &Settings)| settings.is_locked && settings.protection != Protection::None;
    resident.extend(mappings.sources.overlapping(&addresses).filter(is_file).map(|(run, _)| run.clone()));
    resident.extend(mappings.settings.overlapping(&addresses).filter(is_held).map(|(run, _)| run.clone()));
    // What is left is of the globals, the heap or a stack.
    resident.extend(mappings.settings.gaps(&addresses));

    let count = |run: &Range<u64>| (run.end - run.start) / PAGE_SIZE;
    c.zero(vector, count(&addresses))?;
    for run in resident.iter().map(|run| intersection(run, &addresses)) {
        let first = vector.offset(count(&(addresses.start..run.start)));
        c.guest.fill(first, llvet_semantics::Byte::defined(1), count(&run))?;
    }
    c.give(0)
}
