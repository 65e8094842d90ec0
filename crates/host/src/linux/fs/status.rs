//! `stat` and its kin, and the functions that set a file's times.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::change::{Change, change_descriptor};
use super::descriptor::descriptor_metadata;
use super::io::descriptor_argument;
use super::paths::{Name, PathArguments, WORKING_DIRECTORY, find_path, last_link, refuse_host_link};
use super::{FileSystem, LastLink, Metadata};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::{SECOND, real_time};
use crate::linux::process::USER;

/// `AT_EMPTY_PATH`.
const EMPTY_PATH: i32 = 0x1000;
const BLOCK_SIZE: i64 = 4096;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("stat stat64", sig!(fn(Ptr, Ptr) -> Int), |c| stat(c, PathArguments::PLAIN, LastLink::Follow)),
    on_linux64("lstat lstat64", sig!(fn(Ptr, Ptr) -> Int), |c| stat(c, PathArguments::PLAIN, LastLink::Keep)),
    on_linux64("fstatat fstatat64", sig!(fn(Int, Ptr, Ptr, Int) -> Int), |c| {
        stat(c, PathArguments::AT, LastLink::Follow)
    }),
    on_linux64("fstat fstat64", sig!(fn(Int, Ptr) -> Int), |c| {
        let (number, buffer) = (descriptor_argument(c, 0)?, c.pointer(1)?);
        let metadata = descriptor_metadata(c, number)?;
        give_stat(c, buffer, metadata)
    }),
    on_linux64("statx", sig!(fn(Int, Ptr, Int, Int, Ptr) -> Int), statx),
    on_linux64("futimens", sig!(fn(Int, Ptr) -> Int), |c| set_descriptor_times(c, 1, 1)),
    on_linux64("futimes", sig!(fn(Int, Ptr) -> Int), |c| set_descriptor_times(c, 1, 1000)),
    on_linux64("futimesat", sig!(fn(Int, Ptr, Ptr) -> Int), |c| {
        if c.pointer(1)?.is_null() {
            return set_descriptor_times(c, 2, 1000);
        }
        let (name, time) = (Name { directory: c.int(0)?, text: c.string(1)? }, new_time(c, 2, 1000)?);
        set_modified(c, &name, LastLink::Follow, time)
    }),
    on_linux64("lutimes", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (name, time) = (Name::relative(c.string(0)?), new_time(c, 1, 1000)?);
        set_modified(c, &name, LastLink::Keep, time)
    }),
    on_linux64("utimes", sig!(fn(Ptr, Ptr) -> Int), |c| set_times(c, PathArguments::PLAIN, 1000)),
    on_linux64("utimensat", sig!(fn(Int, Ptr, Ptr, Int) -> Int), |c| set_times(c, PathArguments::AT, 1)),
    on_linux64("utime", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (name, times) = (Name::relative(c.string(0)?), c.pointer(1)?);
        let given = (!times.is_null()).then(|| c.load_long(times.offset(c.word_size()))).transpose()?;
        set_modified(
            c,
            &name,
            LastLink::Follow,
            Some(given.map_or(real_time(c), |seconds| (seconds.max(0) as u64).saturating_mul(SECOND))),
        )
    }),
];

/// The times are in the argument with this index, and their fractions in `unit` nanoseconds.
fn set_descriptor_times(c: &mut Call<'_>, index: usize, unit: u64) -> LibraryResult {
    match (descriptor_argument(c, 0)?, new_time(c, index, unit)?) {
        (number, Some(time)) => change_descriptor(c, number, Change::Modified(time)),
        (_, None) => c.give(0),
    }
}

fn set_modified(c: &mut Call<'_>, name: &Name, link: LastLink, time: Option<u64>) -> LibraryResult {
    let path = find_path(c, name, link)?;
    refuse_host_link(c, &path)?;
    time.map_or(Ok(()), |time| c.state.get::<FileSystem>().change(&path, Change::Modified(time)))?;
    c.give(0)
}

pub(super) fn metadata_at(c: &mut Call<'_>, name: &Name, flags: i32, link: LastLink) -> Result<Metadata, Failure> {
    if name.text.is_empty() && flags & EMPTY_PATH != 0 {
        if name.directory == WORKING_DIRECTORY {
            return path_metadata(c, &Name::relative(b".".to_vec()), link);
        }
        return Ok(descriptor_metadata(c, name.directory)?);
    }
    path_metadata(c, name, link)
}

pub(crate) fn path_metadata(c: &mut Call<'_>, name: &Name, link: LastLink) -> Result<Metadata, Failure> {
    if let Some(number) = name.descriptor().filter(|_| link == LastLink::Follow) {
        return Ok(descriptor_metadata(c, number).map_err(|_| Errno::NOENT)?);
    }
    let path = find_path(c, name, link)?;
    Ok(c.state.get::<FileSystem>().metadata(&path)?)
}

impl Metadata {
    fn mode(&self) -> i64 {
        (self.file_type as i64) << 12 | i64::from(self.permissions)
    }

    /// The size in units of 512 bytes.
    fn blocks(&self) -> i64 {
        self.size.div_ceil(BLOCK_SIZE as u64) as i64 * (BLOCK_SIZE / 512)
    }

    /// The fields of the time stamps at `offsets`, which all hold the time of the last change.
    fn times(&self, offsets: &[u64]) -> impl Iterator<Item = (u64, u32, i64)> {
        let (seconds, nanoseconds) = ((self.modified / SECOND) as i64, (self.modified % SECOND) as i64);
        offsets.iter().flat_map(move |&offset| [(offset, 8, seconds), (offset + 8, 4, nanoseconds)])
    }
}

fn give_stat(c: &mut Call<'_>, buffer: Pointer, file: Metadata) -> LibraryResult {
    write_stat(c, buffer, &file)?;
    c.give(0)
}

pub(crate) fn write_stat(c: &mut Call<'_>, buffer: Pointer, file: &Metadata) -> Result<(), Stop> {
    let links = file.links as i64;
    let (size, mut fields) = c.target().x86_64_or(
        (144, vec![(16, 8, links), (24, 4, file.mode()), (28, 4, USER), (32, 4, USER), (56, 8, BLOCK_SIZE)]),
        (128, vec![(16, 4, file.mode()), (20, 4, links), (24, 4, USER), (28, 4, USER), (56, 4, BLOCK_SIZE)]),
    );
    fields.extend([
        (0, 8, file.device as i64),
        (8, 8, file.inode as i64),
        (48, 8, file.size as i64),
        (64, 8, file.blocks()),
    ]);
    fields.extend(file.times(&[72, 88, 104]));
    c.write_record(buffer, size, &fields)
}

fn statx(c: &mut Call<'_>) -> LibraryResult {
    /// `STATX_BASIC_STATS | STATX_BTIME`.
    const FILLED: i64 = 0xfff;
    /// Rust's standard library probes for `statx` by expecting `EFAULT` for a null path.
    const FAULT: Errno = Errno(14);
    if c.pointer(1)?.is_null() {
        return Err(FAULT.into());
    }
    let name = Name { directory: c.int(0)?, text: c.string(1)? };
    let (flags, buffer) = (c.int(2)?, c.pointer(4)?);
    let file = metadata_at(c, &name, flags, last_link(flags))?;
    let mut fields = vec![
        (0, 4, FILLED),
        (4, 4, BLOCK_SIZE),
        (16, 4, file.links as i64),
        (20, 4, USER),
        (24, 4, USER),
        (28, 2, file.mode()),
        (32, 8, file.inode as i64),
        (40, 8, file.size as i64),
        (48, 8, file.blocks()),
        (136, 4, (file.device >> 8 & 0xfff) as i64),
        (140, 4, (file.device & 0xff | file.device >> 12 & !0xff) as i64),
    ];
    fields.extend(file.times(&[64, 80, 96, 112]));
    c.write_record(buffer, 256, &fields)?;
    c.give(0)
}

/// The second of the two times that an argument points to, whose fractions are in `unit` nanoseconds. `None` keeps
/// the file's time.
fn new_time(c: &mut Call<'_>, index: usize, unit: u64) -> Result<Option<u64>, Failure> {
    const NOW: u64 = (1 << 30) - 1;
    const OMIT: u64 = (1 << 30) - 2;
    let (times, word) = (c.pointer(index)?, c.word_size());
    match if times.is_null() { NOW } else { c.load_long(times.offset(3 * word))? as u64 } {
        NOW => Ok(Some(real_time(c))),
        OMIT => Ok(None),
        fraction if fraction >= SECOND / unit => Err(Errno::INVAL.into()),
        fraction => {
            let seconds = c.load_long(times.offset(2 * word))?.max(0) as u64;
            Ok(Some(seconds.saturating_mul(SECOND).saturating_add(fraction * unit)))
        }
    }
}

/// `link` says what to do with a last link, unless the flags of `fstatat` keep it.
fn stat(c: &mut Call<'_>, mut arguments: PathArguments, link: LastLink) -> LibraryResult {
    let (name, buffer, flags) = (arguments.name(c)?, c.pointer(arguments.index())?, arguments.flags(c)?);
    let link = if link == LastLink::Keep { link } else { last_link(flags) };
    let metadata = metadata_at(c, &name, flags, link)?;
    give_stat(c, buffer, metadata)
}

/// The fractions of the times are in `unit` nanoseconds.
fn set_times(c: &mut Call<'_>, mut arguments: PathArguments, unit: u64) -> LibraryResult {
    let (name, time) = (arguments.name(c)?, new_time(c, arguments.index(), unit)?);
    let link = last_link(arguments.flags(c)?);
    set_modified(c, &name, link, time)
}
