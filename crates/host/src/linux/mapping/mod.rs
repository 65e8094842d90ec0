//! `mmap`, `munmap` and `mprotect`, which work by pages.
//!
//! Memory checks each access against its page. This folder keeps what only the kernel knows: what a page shows, and
//! how it is inherited.

mod advice;
mod program_break;
mod remap;
pub(crate) mod shared;

use std::ops::Range;

use llvet_machine::{Pointer, Protection, SyncId, intersection};
use llvet_semantics::Stop;

pub(crate) use self::advice::enter_child;
pub(crate) use self::program_break::move_break;
use super::fs::FileType;
use super::fs::descriptor::{Descriptors, OpenFlags, descriptor_metadata};
use super::fs::io::descriptor_argument;
use super::fs::mapped::{Backing, Mappings, Settings, Source, apply_protection, find_mirrors, load_pages, store_pages};
pub(crate) use super::fs::mapped::{after_switch, before_switch};
use super::process::PAGE_SIZE;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

/// The addresses of a process lie below this.
const USER_SPACE: u64 = 1 << 47;
/// Linux refuses to promise more writable memory than the machine has, and none has this much.
const MORE_THAN_ANY_MACHINE: u64 = 1 << 40;
/// An ordinary mapping up to this size counts as used from the start, which makes it as quick as a heap block.
const LARGEST_COMMITTED: u64 = 256 << 20;
/// Linux's `vm.max_map_count`.
const MOST_MAPPINGS: usize = 65530;

/// Orders the unmapping of pages before their addresses are mapped again. No object has this address.
const REUSE: SyncId = SyncId(u64::MAX - 1);

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    advice::FUNCTIONS,
    FUNCTIONS,
    program_break::FUNCTIONS,
    shared::FUNCTIONS,
];

const FUNCTIONS: Table = &[
    on_linux64("mmap mmap64", sig!(fn(Ptr, Size, Int, Int, Int, Long) -> Ptr), |c| give_address(c, mmap)),
    on_linux64("mremap", sig!(fn(Ptr, Size, Size, Int, ...) -> Ptr), |c| give_address(c, remap::mremap)),
    on_linux64("munmap", sig!(fn(Ptr, Size) -> Int), |c| {
        let addresses = pages_from(c.pointer(0)?.address, c.size(1)?).map_err(|_| Errno::INVAL)?;
        if addresses.is_empty() {
            return Err(Errno::INVAL.into());
        }
        refuse_ordinary(c, &addresses)?;
        unmap(c, &addresses)?;
        c.give(0)
    }),
    on_linux64("mprotect", sig!(fn(Ptr, Size, Int) -> Int), mprotect),
];

/// Returns an address. A failure is -1, not null.
fn give_address(c: &mut Call<'_>, make: fn(&mut Call<'_>) -> Result<Pointer, Failure>) -> LibraryResult {
    match make(c) {
        Err(Failure::Errno(errno)) => {
            c.set_errno(errno)?;
            c.give(Pointer::from_address(u64::MAX))
        }
        start => c.give(start?),
    }
}

/// The pages that hold `size` bytes from the start of one.
fn pages_from(start: u64, size: u64) -> Result<Range<u64>, Errno> {
    if !start.is_multiple_of(PAGE_SIZE) {
        return Err(Errno::INVAL);
    }
    let end = start.checked_add(size).filter(|&end| end <= USER_SPACE || size == 0).ok_or(Errno::NOMEM)?;
    Ok(start..end.next_multiple_of(PAGE_SIZE))
}

/// The size of the pages that hold `size` bytes, which are not none.
fn whole_pages(size: u64) -> Result<u64, Errno> {
    if size == 0 { Err(Errno::INVAL) } else { Ok(pages_from(0, size)?.end) }
}

/// The first of the pages, up to any that is not mapped. Most functions act on those, and then fail.
fn mapped_part(c: &Call<'_>, addresses: &Range<u64>) -> Range<u64> {
    addresses.start..c.state.get::<Mappings>().settings.gaps(addresses).next().map_or(addresses.end, |gap| gap.start)
}

fn has_mapped_page(c: &Call<'_>, addresses: &Range<u64>) -> bool {
    c.state.get::<Mappings>().settings.overlaps(addresses)
}

fn refuse_ordinary(c: &mut Call<'_>, addresses: &Range<u64>) -> Result<(), Stop> {
    if c.guest.pages().is_ordinary(addresses) {
        return Err(c.unsupported(format_args!("of memory that did not come from `mmap`")));
    }
    Ok(())
}

/// Changes the settings of those among the pages that are mapped.
fn change_settings(c: &mut Call<'_>, addresses: &Range<u64>, change: impl Fn(&mut Settings)) {
    let table = &mut c.state.get_mut::<Mappings>().settings;
    let runs = table.overlapping(addresses).map(|(run, &settings)| (intersection(run, addresses), settings));
    for (run, mut settings) in Vec::from_iter(runs) {
        change(&mut settings);
        table.insert(run, settings);
    }
}

/// What `PROT_` bits allow. The processor lets a page be read that may be written or run.
fn protection_of(bits: i32) -> Protection {
    const WRITE: i32 = 2;
    match bits & 7 {
        0 => Protection::None,
        _ if bits & WRITE != 0 => Protection::ReadWrite,
        _ => Protection::Read,
    }
}

fn unmap(c: &mut Call<'_>, addresses: &Range<u64>) -> Result<(), Stop> {
    if c.state.get::<Mappings>().sources.overlaps(addresses) {
        store_pages(c, addresses)?;
        c.state.get_mut::<Mappings>().sources.remove(addresses.clone());
        find_mirrors(c);
    }
    c.state.get_mut::<Mappings>().settings.remove(addresses.clone());
    c.guest.unmap(addresses)?;
    c.guest.release(REUSE);
    Ok(())
}

/// A pointer to unmapped pages, if they lie in one mapping.
fn reuse(c: &mut Call<'_>, addresses: &Range<u64>) -> Option<Pointer> {
    c.guest.pages().mapping_of(addresses).inspect(|_| c.guest.acquire(REUSE))
}

/// Where a new mapping is to go.
#[derive(Clone, Copy)]
enum Placement {
    /// Anywhere, but at this address if a mapping has left it free.
    Near(u64),
    /// At this address, in place of whatever is there.
    Replacing(u64),
    /// At this address, if nothing is there.
    Exactly(u64),
}

/// Finds addresses for `size` bytes of pages, and leaves them unmapped.
fn place(c: &mut Call<'_>, placement: Placement, size: u64) -> Result<Pointer, Failure> {
    /// Linux's `vm.mmap_min_addr` is no lower.
    const LOWEST: u64 = PAGE_SIZE;
    if c.state.get::<Mappings>().settings.len() >= MOST_MAPPINGS {
        return Err(Errno::NOMEM.into());
    }
    let addresses = match placement {
        Placement::Near(hint) => {
            let free = pages_from(hint, size).ok().filter(|wanted| !has_mapped_page(c, wanted));
            let start = free.and_then(|wanted| reuse(c, &wanted));
            return Ok(if let Some(start) = start {
                start
            } else {
                c.guest.reserve(None, size)?.ok_or(Errno::NOMEM)?
            });
        }
        Placement::Replacing(address) | Placement::Exactly(address) => pages_from(address, size)?,
    };
    if addresses.start < LOWEST {
        return Err(Errno::PERM.into());
    } else if matches!(placement, Placement::Exactly(_)) && has_mapped_page(c, &addresses) {
        return Err(Errno::EXIST.into());
    }
    unmap(c, &addresses)?;
    let start = match reuse(c, &addresses) {
        None => c.guest.reserve(Some(addresses.start), size)?,
        start => start,
    };
    start.ok_or_else(|| {
        let what =
            format_args!("at {:#x}, which is neither inside one mapping nor free for a new one", addresses.start);
        c.unsupported(what).into()
    })
}

/// Maps pages that are not mapped. The source's displacement is the offset of the first.
fn map(c: &mut Call<'_>, addresses: &Range<u64>, settings: Settings, source: Option<Source>) -> Result<(), Failure> {
    let mappings = c.state.get_mut::<Mappings>();
    mappings.settings.insert(addresses.clone(), settings);
    if let Some(source) = source {
        let displacement = source.displacement.wrapping_sub(addresses.start);
        mappings.sources.insert(addresses.clone(), Source { displacement, ..source });
        find_mirrors(c);
    }
    apply_protection(c, addresses);
    load_pages(c, addresses)
}

/// Counts private anonymous pages as used, unless they are likely to be used only in part or the program could tell.
fn commit_if_ordinary(c: &mut Call<'_>, addresses: &Range<u64>, protection: Protection) {
    let is_small = addresses.end - addresses.start <= LARGEST_COMMITTED;
    if is_small && protection == Protection::ReadWrite && !c.guest.mentions("mincore") {
        c.guest.pages().commit(addresses);
    }
}

fn mmap(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const TYPE: i32 = 0xf;
    const SHARED: i32 = 1;
    const PRIVATE: i32 = 2;
    const SHARED_VALIDATE: i32 = 3;
    const FIXED: i32 = 0x10;
    const ANONYMOUS: i32 = 0x20;
    const LOCKED: i32 = 0x2000;
    const NO_RESERVE: i32 = 0x4000;
    const POPULATE: i32 = 0x8000;
    const HUGE_PAGES: i32 = 0x40000;
    const FIXED_NO_REPLACE: i32 = 0x100000;
    /// `MAP_DENYWRITE`, `MAP_EXECUTABLE`, `MAP_NONBLOCK` and `MAP_STACK`, for which Linux does nothing that shows.
    const WITHOUT_EFFECT: i32 = 0x800 | 0x1000 | 0x10000 | 0x20000;
    const KNOWN: i32 = TYPE | FIXED | ANONYMOUS | LOCKED | NO_RESERVE | POPULATE | FIXED_NO_REPLACE | WITHOUT_EFFECT;

    let (wanted, protection, flags) = (c.pointer(0)?.address, protection_of(c.int(2)?), c.int(3)?);
    let offset = c.integer(5)? as u64;
    if !offset.is_multiple_of(PAGE_SIZE) {
        return Err(Errno::INVAL.into());
    }
    let descriptor = if flags & ANONYMOUS == 0 { Some(descriptor_argument(c, 4)?) } else { None };
    descriptor.map(|number| descriptor_metadata(c, number)).transpose()?;
    let size = whole_pages(c.size(1)?)?;
    let is_shared = match flags & TYPE {
        PRIVATE => false,
        SHARED => true,
        SHARED_VALIDATE if descriptor.is_some() => true,
        _ => return Err(Errno::INVAL.into()),
    };
    if flags & HUGE_PAGES != 0 && descriptor.is_none() {
        // None are set aside, as on most machines.
        return Err(Errno::NOMEM.into());
    } else if flags & !KNOWN != 0 {
        return Err(c.unsupported(format_args!("with the flags {:#x}", flags & !KNOWN)).into());
    }
    let file = descriptor.map(|number| file_source(c, number, offset, size, is_shared)).transpose()?.flatten();
    if protection == Protection::ReadWrite && file.as_ref().is_some_and(|file| !file.may_write) {
        return Err(Errno::ACCES.into());
    }
    let is_promised = if is_shared { file.is_none() } else { protection == Protection::ReadWrite };
    if is_promised && flags & NO_RESERVE == 0 && size >= MORE_THAN_ANY_MACHINE {
        return Err(Errno::NOMEM.into());
    }
    let shared_memory = || Source { backing: Backing::anonymous(size), displacement: 0, is_shared, may_write: true };
    let source = file.or_else(|| is_shared.then(shared_memory));

    let placement = match (flags & FIXED_NO_REPLACE, flags & FIXED) {
        (0, 0) => Placement::Near(wanted),
        (0, _) => Placement::Replacing(wanted),
        _ => Placement::Exactly(wanted),
    };
    let start = place(c, placement, size)?;
    let (addresses, is_private_memory) = (start.address..start.address + size, source.is_none());
    let mut settings = advice::new_settings(c, protection);
    settings.is_locked |= flags & LOCKED != 0;
    map(c, &addresses, settings, source)?;
    if is_private_memory && flags & POPULATE != 0 && protection != Protection::None {
        c.guest.pages().commit(&addresses);
    } else if is_private_memory && flags & NO_RESERVE == 0 && start.address != wanted {
        commit_if_ordinary(c, &addresses, protection);
    }
    Ok(start)
}

/// What a mapping of a descriptor shows; `None` if that is anonymous memory.
fn file_source(
    c: &mut Call<'_>,
    number: i32,
    offset: u64,
    size: u64,
    is_shared: bool,
) -> Result<Option<Source>, Failure> {
    let flags = c.state.get::<Descriptors>().get(number)?.flags;
    if offset.checked_add(size).is_none_or(|end| i64::try_from(end).is_err()) {
        return Err(Errno::OVERFLOW.into());
    } else if !flags.can_read() {
        return Err(Errno::ACCES.into());
    }
    let Some(backing) = Backing::of_descriptor(c, number)? else { return Ok(None) };
    let appends = is_shared && flags.can_write() && flags.has(OpenFlags::APPEND);
    if backing.is_on_host() && (appends || descriptor_metadata(c, number)?.file_type != FileType::Regular) {
        return Err(c.unsupported(format_args!("of a host file that is not regular, or is open for appending")).into());
    }
    Ok(Some(Source { backing, displacement: offset, is_shared, may_write: !is_shared || flags.can_write() }))
}

fn mprotect(c: &mut Call<'_>) -> LibraryResult {
    /// `PROT_READ`, `PROT_WRITE`, `PROT_EXEC` and `PROT_SEM`.
    const PLAIN: i32 = 0xf;
    // `PROT_GROWSDOWN` and `PROT_GROWSUP`, and on AArch64 `PROT_BTI` and `PROT_MTE`.
    let special = 0x300_0000 | c.target().aarch64_or(0x30, 0);
    let (start, bits) = (c.pointer(0)?, c.int(2)?);
    let (addresses, protection) = (pages_from(start.address, c.size(1)?)?, protection_of(bits));
    if addresses.is_empty() {
        return c.give(0);
    } else if bits & special != 0 {
        return Err(c.unsupported(format_args!("with the protection {bits:#x}")).into());
    } else if bits & !PLAIN != 0 {
        return Err(Errno::INVAL.into());
    } else if c.guest.pages().is_ordinary(&addresses) {
        if !c.guest.pages().protect_object(start, addresses.end - addresses.start, protection) {
            return Err(c.unsupported(format_args!("of pages that no one mapping, heap block or global fills")).into());
        }
        return c.give(0);
    }
    let mut allowed = mapped_part(c, &addresses);
    let mut sources = c.state.get::<Mappings>().sources.overlapping(allowed.clone());
    let refused = sources.find(|(_, source)| protection == Protection::ReadWrite && !source.may_write);
    let failure = if let Some((run, _)) = refused {
        allowed.end = run.start.max(allowed.start);
        Errno::ACCES
    } else {
        Errno::NOMEM
    };
    if !allowed.is_empty() {
        change_settings(c, &allowed, |settings| settings.protection = protection);
        apply_protection(c, &allowed);
    }
    if allowed == addresses { c.give(0) } else { Err(failure.into()) }
}
