//! Shared memory that has a name or a key: `shm_open`, and System V's `shmget` and its kin.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use llvet_machine::{Pointer, Protection};
use llvet_semantics::Stop;

use super::advice::new_settings;
use super::{MORE_THAN_ANY_MACHINE, Placement, file_source, give_address, map, place, unmap, whole_pages};
use crate::call::{Call, Errno, Failure, LibraryResult, Part, Table, on_linux64, sig};
use crate::linux::clock::real_time;
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::mapped::{Backing, Mappings, Source};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::{Name, unlink_path};
use crate::linux::process::{Owner, PAGE_SIZE, own_numbers, process_id};

const PRIVATE_KEY: i32 = 0;
/// Linux's `kernel.shmmni`.
const MOST_SEGMENTS: usize = 4096;

/// The segments of all processes, by their numbers.
#[derive(Default)]
struct Segments {
    all: BTreeMap<i32, Segment>,
    made: i32,
}

impl Part for Segments {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

struct Segment {
    key: i32,
    size: u64,
    permissions: i32,
    backing: Backing,
    /// Each attachment holds a copy.
    attached: Rc<()>,
    /// Whether it goes with its last attachment.
    is_removed: bool,
    creator: i64,
    last_user: i64,
    /// When it was last attached, last detached, and made, in seconds.
    times: [i64; 3],
}

impl Segment {
    fn attachments(&self) -> usize {
        Rc::strong_count(&self.attached) - 1
    }
}

/// The segments that a process has attached, by address.
#[derive(Clone, Default)]
struct Attachments(BTreeMap<u64, (i32, Rc<()>)>);

pub(super) const FUNCTIONS: Table = &[
    on_linux64("shm_open", sig!(fn(Ptr, Int, Int) -> Int), |c| {
        let (name, flags, permissions) = (shared_name(c, "")?, c.int(1)?, c.int(2)?);
        let flags = OpenFlags(flags | OpenFlags::NO_FOLLOW | OpenFlags::CLOSE_ON_EXEC);
        let number = open_path(c, &name, flags, permissions as u32)?;
        c.give(number)
    }),
    on_linux64("shm_unlink", sig!(fn(Ptr) -> Int), |c| unlink_shared(c, "")),
    on_linux64("shmget", sig!(fn(Int, Size, Int) -> Int), shmget),
    on_linux64("shmat", sig!(fn(Int, Ptr, Int) -> Ptr), |c| give_address(c, shmat)),
    on_linux64("shmdt", sig!(fn(Ptr) -> Int), shmdt),
    on_linux64("shmctl", sig!(fn(Int, Int, Ptr) -> Int), shmctl),
];

/// The file that stands for the name in argument 0.
pub(crate) fn shared_name(c: &mut Call<'_>, prefix: &str) -> Result<Name, Failure> {
    const LONGEST: usize = 255;
    c.guest.outside_effect()?;
    let text = c.string(0)?;
    let name = &text[text.iter().take_while(|&&byte| byte == b'/').count()..];
    if name.is_empty() || name.contains(&b'/') || prefix.len() + name.len() > LONGEST {
        return Err(Errno::INVAL.into());
    }
    Ok(Name::relative([b"/dev/shm/", prefix.as_bytes(), name].concat()))
}

/// Removes the file that stands for the name in argument 0.
pub(crate) fn unlink_shared(c: &mut Call<'_>, prefix: &str) -> LibraryResult {
    let name = match shared_name(c, prefix) {
        Err(Failure::Errno(_)) => return Err(Errno::NOENT.into()),
        name => name?,
    };
    unlink_path(c, &name)?;
    c.give(0)
}

/// Maps the first page of a file, shared and writable.
pub(crate) fn map_first_page(c: &mut Call<'_>, number: i32) -> Result<Pointer, Failure> {
    let source = file_source(c, number, 0, PAGE_SIZE, true)?;
    let start = place(c, Placement::Near(0), PAGE_SIZE)?;
    map(c, &(start.address..start.address + PAGE_SIZE), new_settings(c, Protection::ReadWrite), source)?;
    Ok(start)
}

/// Undoes [`map_first_page`].
pub(crate) fn unmap_page(c: &mut Call<'_>, start: Pointer) -> Result<(), Stop> {
    unmap(c, &(start.address..start.address + PAGE_SIZE))
}

/// Whether other processes or other mappings may show the byte at this address.
#[inline]
pub(crate) fn is_shared(c: &Call<'_>, address: u64) -> bool {
    c.state.get::<Mappings>().shared_place(address).is_some()
}

fn seconds(c: &Call<'_>) -> i64 {
    (real_time(c) / 1_000_000_000) as i64
}

fn segments<'a>(c: &'a mut Call<'_>) -> Result<&'a mut Segments, Stop> {
    c.guest.outside_effect()?;
    let segments = c.state.get_mut::<Segments>();
    segments.all.retain(|_, segment| !segment.is_removed || segment.attachments() > 0);
    Ok(segments)
}

fn shmget(c: &mut Call<'_>) -> LibraryResult {
    const PERMISSIONS: i32 = 0o777;
    const CREATE: i32 = 0o1000;
    const EXCLUSIVE: i32 = 0o2000;
    let (key, size, flags, now, creator) = (c.int(0)?, c.size(1)?, c.int(2)?, seconds(c), i64::from(process_id(c)));
    if flags & !(PERMISSIONS | CREATE | EXCLUSIVE) != 0 {
        return Err(c.unsupported(format_args!("with the flags {flags:#o}")).into());
    }
    let segments = segments(c)?;
    if let Some((&number, found)) = segments.all.iter().find(|(_, segment)| segment.key == key && key != PRIVATE_KEY) {
        let wanted = (flags | flags >> 3 | flags >> 6) & 7;
        return match flags & (CREATE | EXCLUSIVE) == CREATE | EXCLUSIVE {
            true => Err(Errno::EXIST.into()),
            _ if size > found.size => Err(Errno::INVAL.into()),
            _ if wanted & !(found.permissions >> 6) != 0 => Err(Errno::ACCES.into()),
            _ => c.give(number),
        };
    } else if key != PRIVATE_KEY && flags & CREATE == 0 {
        return Err(Errno::NOENT.into());
    } else if size >= MORE_THAN_ANY_MACHINE {
        return Err(Errno::NOMEM.into());
    } else if segments.all.len() >= MOST_SEGMENTS || segments.made == i32::MAX {
        return Err(Errno::NOSPC.into());
    }
    let segment = Segment {
        key,
        size,
        permissions: flags & PERMISSIONS,
        backing: Backing::anonymous(whole_pages(size)?),
        attached: Rc::default(),
        is_removed: false,
        creator,
        last_user: 0,
        times: [0, 0, now],
    };
    let number = segments.made;
    segments.all.insert(number, segment);
    segments.made += 1;
    c.give(number)
}

fn shmat(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const READ_ONLY: i32 = 0o10000;
    let (number, wanted, flags, now, user) =
        (c.int(0)?, c.pointer(1)?, c.int(2)?, seconds(c), i64::from(process_id(c)));
    if !wanted.is_null() || flags & !READ_ONLY != 0 {
        return Err(c.unsupported(format_args!("at a given address, or with other flags than `SHM_RDONLY`")).into());
    }
    let (protection, needed) = if flags == 0 { (Protection::ReadWrite, 0o600) } else { (Protection::Read, 0o400) };
    let segment = segments(c)?.all.get_mut(&number).ok_or(Errno::INVAL)?;
    if segment.permissions & needed != needed {
        return Err(Errno::ACCES.into());
    }
    (segment.times[0], segment.last_user) = (now, user);
    let source = Source { backing: segment.backing.clone(), displacement: 0, is_shared: true, may_write: flags == 0 };
    let (size, attached) = (whole_pages(segment.size)?, segment.attached.clone());
    let start = place(c, Placement::Near(0), size)?;
    map(c, &(start.address..start.address + size), new_settings(c, protection), Some(source))?;
    c.state.get_mut::<Attachments>().0.insert(start.address, (number, attached));
    Ok(start)
}

fn shmdt(c: &mut Call<'_>) -> LibraryResult {
    let (start, now, user) = (c.pointer(0)?.address, seconds(c), i64::from(process_id(c)));
    let (number, _attached) = c.state.get_mut::<Attachments>().0.remove(&start).ok_or(Errno::INVAL)?;
    let segment = segments(c)?.all.get_mut(&number).ok_or(Errno::INVAL)?;
    (segment.times[1], segment.last_user) = (now, user);
    let (backing, addresses) = (segment.backing.clone(), start..start + whole_pages(segment.size)?);
    // The program may have unmapped some of the pages itself, and mapped others there.
    let sources = c.state.get::<Mappings>().sources.overlapping(addresses);
    let own: Vec<Range<u64>> =
        sources.filter(|(_, source)| source.backing == backing).map(|(run, _)| run.clone()).collect();
    own.iter().try_for_each(|run| unmap(c, run))?;
    c.give(0)
}

fn shmctl(c: &mut Call<'_>) -> LibraryResult {
    let Owner { user, group } = own_numbers(c);
    const REMOVE: i32 = 0;
    const STATUS: i32 = 2;
    const STATUS_SIZE: u64 = 112;
    const REMOVED_MODE: i32 = 0o1000;
    let (number, command, record) = (c.int(0)?, c.int(1)?, c.pointer(2)?);
    let segment = segments(c)?.all.get_mut(&number).ok_or(Errno::INVAL)?;
    match command {
        REMOVE => (segment.key, segment.is_removed) = (PRIVATE_KEY, true),
        STATUS if segment.permissions & 0o400 == 0 => return Err(Errno::ACCES.into()),
        STATUS => {
            let mode = segment.permissions | if segment.is_removed { REMOVED_MODE } else { 0 };
            let mut fields = vec![(0, 4, segment.key.into()), (20, 4, mode.into()), (48, 8, segment.size as i64)];
            fields.extend([(4, user), (8, group), (12, user), (16, group)].map(|(at, number)| (at, 4, number.into())));
            fields.extend([56, 64, 72].into_iter().zip(segment.times).map(|(offset, time)| (offset, 8, time)));
            fields.extend([
                (80, 4, segment.creator),
                (84, 4, segment.last_user),
                (88, 8, segment.attachments() as i64),
            ]);
            c.write_record(record, STATUS_SIZE, &fields)?;
        }
        _ => return Err(c.unsupported(format_args!("with command {command}")).into()),
    }
    c.give(0)
}
