//! Extended attributes. The host's can only be read, since llvet marks the files that it may replace with one.

use std::collections::BTreeMap;
use std::fs::File;
use std::rc::Rc;

use super::descriptor::{Descriptors, OpenFlags, Resource, descriptor_metadata};
use super::io::descriptor_argument;
use super::paths::{Name, find_path};
use super::volume::{MEMORY_DEVICE, host_errno};
use super::{FileSystem, FileType, LastLink, Metadata, Resolved};
use crate::call::{Call, Errno, Failure, LibraryResult, Part, Table, on_linux64, sig};

const NO_ATTRIBUTE: Errno = Errno(61);
const LONGEST_NAME: usize = 255;
/// Of a value, and of the list of a file's names.
const LARGEST: usize = 1 << 16;
/// How many bytes all attributes in memory may take together.
const CAPACITY: usize = 1 << 24;

const MAY_READ: u32 = 0o400;
const MAY_WRITE: u32 = 0o200;

/// The attributes of the files in memory, by inode and name. No inode is used twice.
#[derive(Default)]
struct Attributes {
    files: BTreeMap<u64, BTreeMap<Vec<u8>, Vec<u8>>>,
    used: usize,
}

impl Part for Attributes {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

/// The file that a call is about.
enum Subject {
    Memory(Metadata),
    Host(Rc<File>),
}

type Finder = fn(&mut Call<'_>) -> Result<Subject, Failure>;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("getxattr", sig!(fn(Ptr, Ptr, Ptr, Size) -> Size), |c| get(c, at_path)),
    on_linux64("lgetxattr", sig!(fn(Ptr, Ptr, Ptr, Size) -> Size), |c| get(c, at_link)),
    on_linux64("fgetxattr", sig!(fn(Int, Ptr, Ptr, Size) -> Size), |c| get(c, of_descriptor)),
    on_linux64("listxattr", sig!(fn(Ptr, Ptr, Size) -> Size), |c| list(c, at_path)),
    on_linux64("llistxattr", sig!(fn(Ptr, Ptr, Size) -> Size), |c| list(c, at_link)),
    on_linux64("flistxattr", sig!(fn(Int, Ptr, Size) -> Size), |c| list(c, of_descriptor)),
    on_linux64("setxattr", sig!(fn(Ptr, Ptr, Ptr, Size, Int) -> Int), |c| set(c, at_path)),
    on_linux64("lsetxattr", sig!(fn(Ptr, Ptr, Ptr, Size, Int) -> Int), |c| set(c, at_link)),
    on_linux64("fsetxattr", sig!(fn(Int, Ptr, Ptr, Size, Int) -> Int), |c| set(c, of_descriptor)),
    on_linux64("removexattr", sig!(fn(Ptr, Ptr) -> Int), |c| remove(c, at_path)),
    on_linux64("lremovexattr", sig!(fn(Ptr, Ptr) -> Int), |c| remove(c, at_link)),
    on_linux64("fremovexattr", sig!(fn(Int, Ptr) -> Int), |c| remove(c, of_descriptor)),
];

fn at_path(c: &mut Call<'_>) -> Result<Subject, Failure> {
    named(c, LastLink::Follow)
}

fn at_link(c: &mut Call<'_>) -> Result<Subject, Failure> {
    named(c, LastLink::Keep)
}

fn named(c: &mut Call<'_>, last_link: LastLink) -> Result<Subject, Failure> {
    let name = Name::relative(c.string(0)?);
    let path = find_path(c, &name, last_link)?;
    subject(c, &path)
}

fn subject(c: &mut Call<'_>, path: &Resolved) -> Result<Subject, Failure> {
    let files = c.state.get::<FileSystem>();
    let metadata = files.metadata(path)?;
    let Some(name) = files.on_host(&path.0) else { return Ok(Subject::Memory(metadata)) };
    match holds_attributes(&metadata).then(|| name.open(OpenFlags(OpenFlags::READ), None)) {
        Some(Ok(file)) => Ok(Subject::Host(file.into())),
        _ => Err(c
            .unsupported(format_args!("of a link, a special file or an unreadable one in a granted folder"))
            .into()),
    }
}

fn of_descriptor(c: &mut Call<'_>) -> Result<Subject, Failure> {
    let number = descriptor_argument(c, 0)?;
    let folder = match &c.state.get::<Descriptors>().get(number)?.object {
        Resource::Host(file, _) => return Ok(Subject::Host(file.clone())),
        Resource::Directory(opened) => Some(opened.path()?),
        _ => None,
    };
    match folder {
        Some(path) => subject(c, &path),
        None => match descriptor_metadata(c, number)? {
            metadata if metadata.device == MEMORY_DEVICE => Ok(Subject::Memory(metadata)),
            _ => Err(c.unsupported(format_args!("of a descriptor that is no file")).into()),
        },
    }
}

fn holds_attributes(file: &Metadata) -> bool {
    matches!(file.file_type, FileType::Regular | FileType::Directory)
}

fn attribute_name(c: &mut Call<'_>) -> Result<Vec<u8>, Failure> {
    Ok(Some(c.string(1)?).filter(|name| (1..=LONGEST_NAME).contains(&name.len())).ok_or(Errno::RANGE)?)
}

/// Checks that the user may read or write an attribute in memory. Only those of the namespace `user` can exist.
fn require_access(c: &mut Call<'_>, file: &Metadata, name: &[u8], access: u32) -> Result<(), Failure> {
    let refusal = if access == MAY_WRITE { Errno::PERM } else { NO_ATTRIBUTE };
    let is_access_list = matches!(name, b"system.posix_acl_access" | b"system.posix_acl_default");
    Err(match name.strip_prefix(b"user.") {
        None if is_access_list && access == MAY_WRITE => {
            return Err(c.unsupported(format_args!("of an access control list")).into());
        }
        None if is_access_list || name.starts_with(b"trusted.") || name.starts_with(b"security.") => refusal,
        None => Errno::OPNOTSUPP,
        Some(_) if !holds_attributes(file) => refusal,
        Some(_) if file.permissions & access == 0 => Errno::ACCES,
        Some([]) => Errno::INVAL,
        Some(_) => return Ok(()),
    }
    .into())
}

/// Reads from the host into a buffer that anything fits in.
fn from_host(read: impl FnOnce(&mut [u8]) -> rustix::io::Result<usize>) -> Result<Vec<u8>, Errno> {
    let mut bytes = vec![0; LARGEST];
    let length = read(&mut bytes).map_err(host_errno)?;
    bytes.truncate(length);
    Ok(bytes)
}

/// Copies bytes to the buffer that is argument `first`, unless its size, which follows, is zero.
fn give_bytes(c: &mut Call<'_>, first: usize, bytes: &[u8]) -> LibraryResult {
    match (c.pointer(first)?, c.size(first + 1)?) {
        (_, 0) => {}
        (_, size) if size < bytes.len() as u64 => return Err(Errno::RANGE.into()),
        (buffer, _) => c.write_bytes(buffer, bytes)?,
    }
    c.give(bytes.len())
}

fn get(c: &mut Call<'_>, find: Finder) -> LibraryResult {
    let (subject, name) = (find(c)?, attribute_name(c)?);
    let value = match subject {
        Subject::Host(file) => from_host(|buffer| rustix::fs::fgetxattr(&*file, name, buffer))?,
        Subject::Memory(file) => {
            require_access(c, &file, &name, MAY_READ)?;
            let own = c.state.get::<Attributes>().files.get(&file.inode);
            own.and_then(|own| own.get(&name)).ok_or(NO_ATTRIBUTE)?.clone()
        }
    };
    give_bytes(c, 2, &value)
}

fn list(c: &mut Call<'_>, find: Finder) -> LibraryResult {
    let names = match find(c)? {
        Subject::Host(file) => from_host(|buffer| rustix::fs::flistxattr(&*file, buffer))?,
        Subject::Memory(file) => {
            let own = c.state.get::<Attributes>().files.get(&file.inode).into_iter().flat_map(BTreeMap::keys);
            own.flat_map(|name| name.iter().copied().chain([0])).collect()
        }
    };
    if names.len() > LARGEST { Err(Errno::TOOBIG.into()) } else { give_bytes(c, 1, &names) }
}

/// The inode and the name of an attribute that may be changed.
fn changeable(c: &mut Call<'_>, find: Finder) -> Result<(u64, Vec<u8>), Failure> {
    let (Subject::Memory(file), name) = (find(c)?, attribute_name(c)?) else {
        return Err(c.unsupported(format_args!("of a file on the host")).into());
    };
    require_access(c, &file, &name, MAY_WRITE).map(|()| (file.inode, name))
}

fn set(c: &mut Call<'_>, find: Finder) -> LibraryResult {
    const CREATE: i32 = 1;
    const REPLACE: i32 = 2;
    let (value, size, flags) = (c.pointer(2)?, c.size(3)?, c.int(4)?);
    if flags & !(CREATE | REPLACE) != 0 {
        return Err(Errno::INVAL.into());
    } else if size > LARGEST as u64 {
        return Err(Errno::TOOBIG.into());
    }
    let ((inode, name), value) = (changeable(c, find)?, c.outgoing_bytes(value, size)?);
    let Attributes { files, used } = c.state.get_mut();
    let own = files.entry(inode).or_default();
    let freed = match own.get(&name) {
        Some(_) if flags & CREATE != 0 => return Err(Errno::EXIST.into()),
        None if flags & REPLACE != 0 => return Err(NO_ATTRIBUTE.into()),
        old => old.map_or(0, |old| name.len() + old.len()),
    };
    *used = Some(*used - freed + name.len() + value.len()).filter(|&used| used <= CAPACITY).ok_or(Errno::NOSPC)?;
    own.insert(name, value);
    c.give(0)
}

fn remove(c: &mut Call<'_>, find: Finder) -> LibraryResult {
    let (inode, name) = changeable(c, find)?;
    let Attributes { files, used } = c.state.get_mut();
    let value = files.get_mut(&inode).and_then(|own| own.remove(&name)).ok_or(NO_ATTRIBUTE)?;
    *used -= name.len() + value.len();
    c.give(0)
}
