//! What the operations learn of a file, and the folders that they list.

use llvet_machine::{Kind, Pointer};

use super::lexical;
use crate::call::{Call, Errno, Failure};
use crate::cxx::c_library::Argument::{Address, Int, Long, Text};
use crate::cxx::c_library::{self, checked, with_block};
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::paths::WORKING_DIRECTORY;

/// `AT_SYMLINK_NOFOLLOW`.
pub(super) const NO_FOLLOW: i32 = 0x100;
/// `PATH_MAX`.
const MAX_PATH: u64 = 4096;

/// `std::filesystem::file_type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileType {
    NotFound = -1,
    None,
    Regular,
    Directory,
    Link,
    Block,
    Character,
    Pipe,
    Socket,
    Unknown,
}

impl FileType {
    /// From the high bits of a mode, which are also a `d_type`.
    fn of(bits: u64) -> Self {
        match bits {
            0 => Self::None,
            1 => Self::Pipe,
            2 => Self::Character,
            4 => Self::Directory,
            6 => Self::Block,
            8 => Self::Regular,
            10 => Self::Link,
            12 => Self::Socket,
            _ => Self::Unknown,
        }
    }

    /// Does what `is_other` does for a file that exists.
    pub(super) fn is_other(self) -> bool {
        !matches!(self, Self::Regular | Self::Directory | Self::Link)
    }
}

/// What to do if a path names a symbolic link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    Follow,
    Keep,
}

#[derive(Clone, Copy)]
pub(super) struct Status {
    pub(super) file_type: FileType,
    pub(super) permissions: i32,
    pub(super) size: u64,
    pub(super) links: u64,
    /// The device and the inode.
    pub(super) identity: (u64, u64),
    /// Seconds since 1970, and nanoseconds.
    pub(super) modified: (i64, i64),
}

pub(super) fn is_missing(errno: Errno) -> bool {
    matches!(errno, Errno::NOENT | Errno::NOTDIR)
}

/// Asks `statx`, whose structure is the same on every processor.
pub(super) fn status(c: &mut Call<'_>, path: &[u8], links: Links) -> Result<Status, Failure> {
    const BASIC_FIELDS: i32 = 0x7ff;
    let flags = if links == Links::Keep { NO_FOLLOW } else { 0 };
    with_block(c, 256, |c, record| {
        checked(c, "statx", &[Int(WORKING_DIRECTORY), Text(path), Int(flags), Int(BASIC_FIELDS), Address(record)])?;
        let mut field =
            |offset, width| c.load_defined(record.offset(offset), Kind::Int(width)).map(|it| it.bits.low_u64());
        let mode = field(28, 16)?;
        Ok(Status {
            file_type: FileType::of(mode >> 12),
            permissions: mode as i32 & 0o7777,
            size: field(40, 64)?,
            links: field(16, 32)?,
            identity: (field(136, 64)?, field(32, 64)?),
            modified: (field(112, 64)? as i64, field(120, 32)? as i64),
        })
    })
}

/// The same, but it is no error that there is no such file.
pub(super) fn find(c: &mut Call<'_>, path: &[u8], links: Links) -> Result<Option<Status>, Failure> {
    match status(c, path, links) {
        Err(Failure::Errno(errno)) if is_missing(errno) => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn is_directory(c: &mut Call<'_>, path: &[u8]) -> Result<bool, Failure> {
    match status(c, path, Links::Follow) {
        Err(Failure::Errno(_)) => Ok(false),
        result => Ok(result?.file_type == FileType::Directory),
    }
}

pub(super) fn current_path(c: &mut Call<'_>) -> Result<Vec<u8>, Failure> {
    with_block(c, MAX_PATH, |c, text| {
        checked(c, "getcwd", &[Address(text), Long(MAX_PATH as i64)])?;
        Ok(c.text(text)?.to_vec())
    })
}

pub(super) fn absolute(c: &mut Call<'_>, path: &[u8]) -> Result<Vec<u8>, Failure> {
    match path {
        [] => Err(Errno::INVAL.into()),
        [b'/', ..] => Ok(path.to_vec()),
        _ => Ok(lexical::join(&current_path(c)?, path)),
    }
}

pub(super) fn canonical(c: &mut Call<'_>, path: &[u8]) -> Result<Vec<u8>, Failure> {
    let path = absolute(c, path)?;
    with_block(c, MAX_PATH, |c, text| {
        checked(c, "realpath", &[Text(&path), Address(text)])?;
        Ok(c.text(text)?.to_vec())
    })
}

pub(super) fn read_link(c: &mut Call<'_>, path: &[u8]) -> Result<Vec<u8>, Failure> {
    with_block(c, MAX_PATH, |c, text| {
        let length = checked(c, "readlink", &[Text(path), Address(text), Long(MAX_PATH as i64)])?.address;
        Ok(c.text_within(text, length)?.to_vec())
    })
}

/// An open folder.
#[derive(Clone)]
pub(super) struct Listing {
    /// A `DIR *`.
    stream: Pointer,
    path: Vec<u8>,
}

/// A file in a folder.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) path: Vec<u8>,
    pub(super) file_type: FileType,
}

impl Listing {
    pub(super) fn open(c: &mut Call<'_>, path: &[u8]) -> Result<Self, Failure> {
        Ok(Self { stream: checked(c, "opendir", &[Text(path)])?, path: path.to_vec() })
    }

    /// Opens one of this folder's entries, wherever the folder is by now.
    pub(super) fn open_entry(&self, c: &mut Call<'_>, entry: &Entry) -> Result<Self, Failure> {
        let own = checked(c, "dirfd", &[Address(self.stream)])?.address as i32;
        let name = Text(lexical::filename(&entry.path));
        let descriptor = checked(c, "openat", &[Int(own), name, Int(OpenFlags::READ)])?.address as i32;
        let stream = checked(c, "fdopendir", &[Int(descriptor)]);
        if let Err(Failure::Errno(_)) = stream {
            checked(c, "close", &[Int(descriptor)])?;
        }
        Ok(Self { stream: stream?, path: entry.path.clone() })
    }

    pub(super) fn next(&self, c: &mut Call<'_>) -> Result<Option<Entry>, Failure> {
        const TYPE: u64 = 18;
        const NAME: u64 = 19;
        loop {
            let record = c_library::call(c, "readdir", &[Address(self.stream)])?;
            if record.is_null() {
                return Ok(None);
            }
            let file_type = FileType::of(c.load_byte(record.offset(TYPE))?.into());
            let name = c.text(record.offset(NAME))?;
            if !lexical::is_dots(name) {
                return Ok(Some(Entry { path: lexical::join(&self.path, name), file_type }));
            }
        }
    }

    pub(super) fn close(self, c: &mut Call<'_>) -> Result<(), Failure> {
        c_library::call(c, "closedir", &[Address(self.stream)]).map(drop)
    }
}

/// All the entries that a folder has now.
pub(super) fn entries(c: &mut Call<'_>, path: &[u8]) -> Result<Vec<Entry>, Failure> {
    let (listing, mut entries) = (Listing::open(c, path)?, Vec::new());
    while let Some(entry) = listing.next(c)? {
        entries.push(entry);
    }
    listing.close(c).map(|()| entries)
}
