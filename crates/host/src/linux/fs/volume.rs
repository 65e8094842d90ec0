//! `statfs`, `statvfs` and `pathconf`: what kind of file system a file is on.
//!
//! The files in memory are as on a `tmpfs`. A granted folder tells of the host's own file system.

use llvet_semantics::Stop;

use super::descriptor::{Descriptors, descriptor_metadata};
use super::grant::Right;
use super::io::descriptor_argument;
use super::paths::{Name, find_path};
use super::tree::CAPACITY;
use super::{FileSystem, FileType, LastLink, MAX_NAME, MAX_PATH, Metadata};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Type, on_linux64, sig};
use crate::linux::process::PAGE_SIZE;

const TMPFS: u64 = 0x0102_1994;
const PIPEFS: u64 = 0x5049_5045;
/// `ST_RDONLY`.
const READ_ONLY: u64 = 1;

/// The device of the files in memory.
pub(super) const MEMORY_DEVICE: u64 = 1;
/// That of the standard streams, and of what else has no name.
const NO_DEVICE: u64 = 2;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("statfs statfs64", sig!(fn(Ptr, Ptr) -> Int), |c| Volume::at_path(c)?.give_statfs(c)),
    on_linux64("fstatfs fstatfs64", sig!(fn(Int, Ptr) -> Int), |c| Volume::of_descriptor(c)?.give_statfs(c)),
    on_linux64("statvfs statvfs64", sig!(fn(Ptr, Ptr) -> Int), |c| Volume::at_path(c)?.give_statvfs(c)),
    on_linux64("fstatvfs fstatvfs64", sig!(fn(Int, Ptr) -> Int), |c| Volume::of_descriptor(c)?.give_statvfs(c)),
    on_linux64("pathconf", sig!(fn(Ptr, Int) -> Long), |c| give_limit(c, Volume::at_path)),
    on_linux64("fpathconf", sig!(fn(Int, Int) -> Long), |c| give_limit(c, Volume::of_descriptor)),
];

#[derive(Default)]
struct Volume {
    magic: u64,
    block_size: u64,
    fragment_size: u64,
    /// All blocks, the free ones and those that the user may take; then all inodes and the free ones.
    counts: [u64; 5],
    id: u64,
    flags: u64,
    longest_name: u64,
}

impl Volume {
    fn at_path(c: &mut Call<'_>) -> Result<Self, Failure> {
        let name = Name::relative(c.string(0)?);
        let path = find_path(c, &name, LastLink::Follow)?;
        let files = c.state.get::<FileSystem>();
        Self::of(c, files.metadata(&path)?, files.right_at(&path))
    }

    fn of_descriptor(c: &mut Call<'_>) -> Result<Self, Failure> {
        let number = descriptor_argument(c, 0)?;
        let (files, mut file) = (c.state.get::<FileSystem>(), descriptor_metadata(c, number)?);
        let opened = c.state.get::<Descriptors>().share(number)?;
        if opened.borrow().channel().is_some_and(|channel| !files.tree.has_name(&channel.anchor().node)) {
            file.device = NO_DEVICE;
        }
        let right = opened.borrow().right(files)?;
        Self::of(c, file, right)
    }

    fn of(c: &mut Call<'_>, file: Metadata, right: Right) -> Result<Self, Failure> {
        let files = c.state.get::<FileSystem>();
        let (block_size, longest_name) = (PAGE_SIZE, MAX_NAME as u64);
        let plain = Self { block_size, fragment_size: block_size, longest_name, ..Self::default() };
        if file.device == MEMORY_DEVICE {
            let free = (CAPACITY - files.tree.used()) / block_size;
            // No inodes at all means that their number has no limit.
            return Ok(Self { magic: TMPFS, counts: [CAPACITY / block_size, free, free, 0, 0], ..plain });
        } else if file.device == NO_DEVICE && file.file_type == FileType::Pipe {
            return Ok(Self { magic: PIPEFS, ..plain });
        }
        let is_on_it = |folder: &&cap_std::fs::Dir| {
            folder.dir_metadata().is_ok_and(|metadata| Metadata::from(metadata).device == file.device)
        };
        let Some(folder) = files.grants.iter().map(|grant| &*grant.handle).find(is_on_it) else {
            return Err(c.unsupported(format_args!("of a file that is not on the disk of a granted folder")).into());
        };
        let host = rustix::fs::fstatvfs(folder).map_err(host_errno)?;
        Ok(Self {
            magic: rustix::fs::fstatfs(folder).map_err(host_errno)?.f_type as u64,
            block_size: host.f_bsize,
            fragment_size: host.f_frsize,
            counts: [host.f_blocks, host.f_bfree, host.f_bavail, host.f_files, host.f_ffree],
            id: host.f_fsid,
            flags: host.f_flag.bits() | if right == Right::Read { READ_ONLY } else { 0 },
            longest_name: host.f_namemax,
        })
    }

    fn give_statfs(&self, c: &mut Call<'_>) -> LibraryResult {
        const FLAGS_ARE_VALID: u64 = 0x20;
        let last = [self.id, self.longest_name, self.fragment_size, self.flags | FLAGS_ARE_VALID];
        write_words(c, 120, &[&[self.magic, self.block_size][..], &self.counts, &last].concat())?;
        c.give(0)
    }

    fn give_statvfs(&self, c: &mut Call<'_>) -> LibraryResult {
        let [.., free_inodes] = self.counts;
        let last = [free_inodes, self.id, self.flags, self.longest_name];
        write_words(c, 112, &[&[self.block_size, self.fragment_size][..], &self.counts, &last].concat())?;
        c.give(0)
    }
}

pub(super) fn host_errno(error: rustix::io::Errno) -> Errno {
    Errno(error.raw_os_error())
}

/// Fills the record that is argument 1.
fn write_words(c: &mut Call<'_>, size: u64, words: &[u64]) -> Result<(), Stop> {
    let fields: Vec<_> = (0..).zip(words).map(|(index, &word)| (8 * index, 8, word as i64)).collect();
    let record = c.pointer(1)?;
    c.write_record(record, size, &fields)
}

/// As in glibc, the file is looked at only if the answer depends on it. The comments name the `_PC_` constants.
fn give_limit(c: &mut Call<'_>, volume: fn(&mut Call<'_>) -> Result<Volume, Failure>) -> LibraryResult {
    const NO_LIMIT: i64 = -1;
    let is_invalid = match c.signature().parameters[0] {
        Type::Ptr => c.string(0)?.is_empty().then_some(Errno::NOENT),
        _ => (c.int(0)? < 0).then_some(Errno::BADF),
    };
    is_invalid.map_or(Ok(()), Err)?;
    let limit = match c.int(1)? {
        1 | 2 => 255,                               // MAX_CANON, MAX_INPUT
        3 => volume(c)?.longest_name as i64,        // NAME_MAX
        4 => MAX_PATH as i64 + 1,                   // PATH_MAX
        5 => 4096,                                  // PIPE_BUF
        6 => volume(c).map(|_| 1)?,                 // CHOWN_RESTRICTED
        7 => 1,                                     // NO_TRUNC
        8 => 0,                                     // VDISABLE
        9 | 11 | 12 | 14 | 15 | 19 => NO_LIMIT,     // SYNC_IO, PRIO_IO, SOCK_MAXBUF, two of REC_*, SYMLINK_MAX
        16 => volume(c)?.block_size as i64,         // REC_MIN_XFER_SIZE
        17 | 18 => volume(c)?.fragment_size as i64, // REC_XFER_ALIGN, ALLOC_SIZE_MIN
        0 if volume(c)?.magic == TMPFS => 127,      // LINK_MAX
        name @ (0 | 10 | 13 | 20) => return Err(c.unsupported(format_args!("of variable {name}")).into()),
        _ => return Err(Errno::INVAL.into()),
    };
    c.give(limit)
}
