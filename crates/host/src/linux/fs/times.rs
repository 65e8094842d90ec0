//! A file's times, and the functions that set them. Reading a file changes none, as on a disk mounted with `noatime`.

use llvet_machine::Pointer;

use super::LastLink;
use super::change::{Change, change_descriptor, change_path};
use super::io::descriptor_argument;
use super::paths::{PathArguments, find_path, last_link};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::{SECOND, real_time};

/// In nanoseconds since 1970.
#[derive(Clone, Copy, Debug)]
pub(super) struct Times {
    pub(super) accessed: u64,
    pub(super) modified: u64,
    /// When its contents, mode or times last changed.
    pub(super) changed: u64,
}

impl Times {
    pub(super) fn all(time: u64) -> Self {
        Self { accessed: time, modified: time, changed: time }
    }

    /// Notes a change of the contents.
    pub(super) fn touch(&mut self, now: u64) {
        (self.modified, self.changed) = (now, now);
    }
}

/// How the program writes a time: seconds, and then this.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fraction {
    None,
    Microseconds,
    Nanoseconds,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("futimens", sig!(fn(Int, Ptr) -> Int), |c| set_by_descriptor(c, 1, Fraction::Nanoseconds)),
    on_linux64("futimes", sig!(fn(Int, Ptr) -> Int), |c| set_by_descriptor(c, 1, Fraction::Microseconds)),
    on_linux64("utime", sig!(fn(Ptr, Ptr) -> Int), |c| set(c, PathArguments::PLAIN, Fraction::None, LastLink::Follow)),
    on_linux64("utimes", sig!(fn(Ptr, Ptr) -> Int), |c| {
        set(c, PathArguments::PLAIN, Fraction::Microseconds, LastLink::Follow)
    }),
    on_linux64("lutimes", sig!(fn(Ptr, Ptr) -> Int), |c| {
        set(c, PathArguments::PLAIN, Fraction::Microseconds, LastLink::Keep)
    }),
    on_linux64("futimesat", sig!(fn(Int, Ptr, Ptr) -> Int), |c| match c.pointer(1)?.is_null() {
        true => set_by_descriptor(c, 2, Fraction::Microseconds),
        false => set(c, PathArguments::AT, Fraction::Microseconds, LastLink::Follow),
    }),
    on_linux64("utimensat", sig!(fn(Int, Ptr, Ptr, Int) -> Int), |c| {
        let link = last_link(c.int(3)?);
        set(c, PathArguments::AT, Fraction::Nanoseconds, link)
    }),
];

/// `None` keeps the file's time.
fn load_time(c: &mut Call<'_>, record: Pointer, fraction: Fraction) -> Result<Option<u64>, Failure> {
    const NOW: u64 = (1 << 30) - 1;
    const OMIT: u64 = (1 << 30) - 2;
    let part = if fraction == Fraction::None { 0 } else { c.load_long(record.offset(8))? as u64 };
    let nanoseconds = match (fraction, part) {
        (Fraction::Nanoseconds, NOW) => return Ok(Some(real_time(c))),
        (Fraction::Nanoseconds, OMIT) => return Ok(None),
        (Fraction::Microseconds, _) => part.saturating_mul(1000),
        _ => part,
    };
    if nanoseconds >= SECOND {
        return Err(Errno::INVAL.into());
    }
    let seconds = u64::try_from(c.load_long(record)?).ok();
    let time = seconds.and_then(|seconds| seconds.checked_mul(SECOND)?.checked_add(nanoseconds));
    time.map(Some).ok_or_else(|| c.unsupported(format_args!("of a time before 1970 or after 2553")).into())
}

/// What the pair of times that an argument points to asks for; `None` if that is nothing.
fn load_change(c: &mut Call<'_>, index: usize, fraction: Fraction) -> Result<Option<Change>, Failure> {
    let (pair, size) = (c.pointer(index)?, if fraction == Fraction::None { 8 } else { 16 });
    let [accessed, modified] = match pair.is_null() {
        true => [Some(real_time(c)); 2],
        false => [load_time(c, pair, fraction)?, load_time(c, pair.offset(size), fraction)?],
    };
    Ok(accessed.or(modified).map(|_| Change::Times { accessed, modified }))
}

fn set_by_descriptor(c: &mut Call<'_>, index: usize, fraction: Fraction) -> LibraryResult {
    let number = descriptor_argument(c, 0)?;
    load_change(c, index, fraction)?.map_or(c.give(0), |change| change_descriptor(c, number, change))
}

fn set(c: &mut Call<'_>, mut arguments: PathArguments, fraction: Fraction, link: LastLink) -> LibraryResult {
    let name = arguments.name(c)?;
    let Some(change) = load_change(c, arguments.index(), fraction)? else { return c.give(0) };
    let path = find_path(c, &name, link)?;
    change_path(c, &path, change)
}
