//! `stat` and its kin.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::descriptor::descriptor_metadata;
use super::io::descriptor_argument;
use super::paths::{Name, PathArguments, WORKING_DIRECTORY, find_path, last_link};
use super::{FileSystem, LastLink, Metadata};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::SECOND;

/// `AT_EMPTY_PATH`.
pub(super) const EMPTY_PATH: i32 = 0x1000;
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
];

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

    /// The fields of the times of access, modification and change, at these offsets.
    fn time_fields(&self, offsets: [u64; 3]) -> impl Iterator<Item = (u64, u32, i64)> {
        let times = offsets.into_iter().zip([self.times.accessed, self.times.modified, self.times.changed]);
        times.flat_map(|(offset, time)| [(offset, 8, (time / SECOND) as i64), (offset + 8, 4, (time % SECOND) as i64)])
    }
}

fn give_stat(c: &mut Call<'_>, buffer: Pointer, file: Metadata) -> LibraryResult {
    write_stat(c, buffer, &file)?;
    c.give(0)
}

pub(crate) fn write_stat(c: &mut Call<'_>, buffer: Pointer, file: &Metadata) -> Result<(), Stop> {
    let (links, owner) = (file.links as i64, file.owner(c));
    let (user, group) = (owner.user.into(), owner.group.into());
    let (size, mut fields) = c.target().x86_64_or(
        (144, vec![(16, 8, links), (24, 4, file.mode()), (28, 4, user), (32, 4, group), (56, 8, BLOCK_SIZE)]),
        (128, vec![(16, 4, file.mode()), (20, 4, links), (24, 4, user), (28, 4, group), (56, 4, BLOCK_SIZE)]),
    );
    fields.extend([
        (0, 8, file.device as i64),
        (8, 8, file.inode as i64),
        (48, 8, file.size as i64),
        (64, 8, file.blocks as i64),
        (c.target().x86_64_or(40, 32), 8, file.represents as i64),
    ]);
    fields.extend(file.time_fields([72, 88, 104]));
    c.write_record(buffer, size, &fields)
}

fn statx(c: &mut Call<'_>) -> LibraryResult {
    /// `STATX_BASIC_STATS`. When a file was made is not known.
    const FILLED: i64 = 0x7ff;
    // Rust's standard library probes for `statx` by expecting `EFAULT` for a null path.
    if c.pointer(1)?.is_null() {
        return Err(Errno::FAULT.into());
    }
    let name = Name { directory: c.int(0)?, text: c.string(1)? };
    let (flags, buffer) = (c.int(2)?, c.pointer(4)?);
    let file = metadata_at(c, &name, flags, last_link(flags))?;
    let mut fields = vec![
        (0, 4, FILLED),
        (4, 4, BLOCK_SIZE),
        (16, 4, file.links as i64),
        (20, 4, file.owner(c).user.into()),
        (24, 4, file.owner(c).group.into()),
        (28, 2, file.mode()),
        (32, 8, file.inode as i64),
        (40, 8, file.size as i64),
        (48, 8, file.blocks as i64),
    ];
    for (offset, device) in [(128, file.represents), (136, file.device)] {
        let (major, minor) = (device >> 8 & 0xfff, device & 0xff | device >> 12 & !0xff);
        fields.extend([(offset, 4, major as i64), (offset + 4, 4, minor as i64)]);
    }
    fields.extend(file.time_fields([64, 112, 96]));
    c.write_record(buffer, 256, &fields)?;
    c.give(0)
}

/// `link` says what to do with a last link, unless the flags of `fstatat` keep it.
fn stat(c: &mut Call<'_>, mut arguments: PathArguments, link: LastLink) -> LibraryResult {
    let (name, buffer, flags) = (arguments.name(c)?, c.pointer(arguments.index())?, arguments.flags(c)?);
    let link = if link == LastLink::Keep { link } else { last_link(flags) };
    let metadata = metadata_at(c, &name, flags, link)?;
    give_stat(c, buffer, metadata)
}
