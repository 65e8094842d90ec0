//! Open files and the table of descriptors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use super::change::Change;
use super::grant::Right;
use super::lock::Lock;
use super::open_directory::OpenDirectory;
use super::pipe::Pipe;
use super::tree::{Device, SharedNode};
use super::{FileSystem, FileType, Metadata};
use crate::call::{Call, Errno, Failure, Target};
use crate::linux::clock::START;
use crate::linux::entropy::Entropy;
use crate::linux::process::MAX_DESCRIPTORS;

/// The flags of `open`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenFlags(pub(crate) i32);

impl OpenFlags {
    pub(crate) const READ: i32 = 0;
    pub(crate) const WRITE: i32 = 1;
    pub(crate) const READ_WRITE: i32 = 2;
    pub(crate) const CREATE: i32 = 0o100;
    pub(crate) const EXCLUSIVE: i32 = 0o200;
    pub(crate) const TRUNCATE: i32 = 0o1000;
    pub(crate) const APPEND: i32 = 0o2000;
    pub(crate) const NON_BLOCKING: i32 = 0o4000;
    pub(crate) const DIRECTORY: i32 = 0o200000;
    pub(crate) const NO_FOLLOW: i32 = 0o400000;
    pub(crate) const CLOSE_ON_EXEC: i32 = 0o2000000;
    pub(super) const PATH_ONLY: i32 = 0o10000000;
    pub(super) const UNNAMED: i32 = 0o20000000 | Self::DIRECTORY;

    /// The flags that a program for `target` means by `flags`.
    pub(super) fn on_target(target: &Target, flags: i32) -> Self {
        const ARM_DIRECTORY: i32 = 0o40000;
        const ARM_NO_FOLLOW: i32 = 0o100000;
        if !target.has_arm_open_flags {
            return Self(flags);
        }
        // ARM has these two where x86-64 has `O_DIRECT` and `O_LARGEFILE`, which change nothing here, and the reverse.
        let (swapped, moved) = (Self::DIRECTORY | Self::NO_FOLLOW, ARM_DIRECTORY | ARM_NO_FOLLOW);
        Self(flags & !(swapped | moved) | (flags & moved) << 2)
    }

    pub(crate) fn has(self, flags: i32) -> bool {
        self.0 & flags == flags
    }

    pub(crate) fn can_read(self) -> bool {
        self.0 & 3 != Self::WRITE
    }

    pub(crate) fn can_write(self) -> bool {
        self.0 & 3 != Self::READ
    }

    pub(super) fn truncates(self) -> bool {
        self.has(Self::TRUNCATE) && self.can_write()
    }
}

/// What a descriptor leads to.
#[allow(private_interfaces, reason = "only `fs` looks inside")]
pub(crate) enum Resource {
    Input(Box<dyn Read>),
    Output {
        sink: Box<dyn Write>,
        is_terminal: bool,
    },
    Memory(SharedNode),
    Host(Rc<File>, Right),
    Directory(OpenDirectory),
    Device(Device),
    /// One end of a pipe. The other end is open while it shares the queue.
    Pipe(Rc<RefCell<Pipe>>),
}

/// What duplicates of a descriptor share.
pub(crate) struct OpenFile {
    pub(super) object: Resource,
    pub(crate) flags: OpenFlags,
    /// The position in a file in memory.
    position: u64,
    pub(super) lock: Option<Lock>,
}

impl OpenFile {
    pub(crate) fn seek(&mut self, to: SeekFrom) -> Result<u64, Errno> {
        let size = match &mut self.object {
            Resource::Host(file, _) => return Ok(file.as_ref().seek(to)?),
            Resource::Memory(node) => node.borrow().bytes().len() as u64,
            Resource::Device(_) | Resource::Directory(_) => return Ok(0),
            Resource::Input(_) | Resource::Output { .. } | Resource::Pipe(_) => return Err(Errno::SPIPE),
        };
        self.position = seek_target(to, self.position, size)?;
        Ok(self.position)
    }

    pub(crate) fn is_terminal(&self) -> bool {
        matches!(self.object, Resource::Output { is_terminal: true, .. })
    }

    /// Whether a read would have to wait for another thread.
    pub(crate) fn would_block(&self) -> bool {
        matches!(&self.object, Resource::Pipe(queue) if queue.borrow().is_empty() && Rc::strong_count(queue) > 1)
    }

    pub(super) fn is_full_pipe(&self) -> bool {
        matches!(&self.object, Resource::Pipe(queue) if queue.borrow().is_full())
    }

    /// Whether this is a pipe whose other end is closed.
    pub(super) fn is_orphaned_pipe(&self) -> bool {
        matches!(&self.object, Resource::Pipe(queue) if Rc::strong_count(queue) == 1)
    }

    pub(super) fn resize(&mut self, size: u64) -> Result<(), Errno> {
        match &self.object {
            Resource::Host(file, _) if self.flags.can_write() => Ok(file.set_len(size)?),
            Resource::Memory(node) if self.flags.can_write() => node.borrow_mut().resize(size),
            _ => Err(Errno::INVAL),
        }
    }

    /// Gives whether the file is of a kind that has such things.
    pub(super) fn change(&self, files: &FileSystem, change: Change) -> Result<bool, Errno> {
        match &self.object {
            Resource::Host(file, right) => change.apply_on_host(file, *right)?,
            Resource::Memory(node) => change.apply(&mut node.borrow_mut()),
            Resource::Directory(opened) => files.change(&opened.path()?, change)?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// Where a seek from `position` leads in a file of `size` bytes.
pub(crate) fn seek_target(to: SeekFrom, position: u64, size: u64) -> Result<u64, Errno> {
    let target = match to {
        SeekFrom::Start(target) => Some(target),
        SeekFrom::Current(offset) => position.checked_add_signed(offset),
        SeekFrom::End(offset) => size.checked_add_signed(offset),
    };
    target.filter(|&target| i64::try_from(target).is_ok()).ok_or(Errno::INVAL)
}

/// The meaning of the last two arguments of `lseek` and `fseek`.
pub(crate) fn seek_from(offset: i64, whence: i32) -> Result<SeekFrom, Errno> {
    match whence {
        0 if offset >= 0 => Ok(SeekFrom::Start(offset as u64)),
        1 => Ok(SeekFrom::Current(offset)),
        2 => Ok(SeekFrom::End(offset)),
        _ => Err(Errno::INVAL),
    }
}

#[derive(Clone)]
pub(super) struct Descriptor {
    file: Rc<RefCell<OpenFile>>,
    pub(super) closes_on_exec: bool,
}

/// The open descriptors.
#[derive(Clone, Default)]
pub(crate) struct Descriptors(BTreeMap<i32, Descriptor>);

impl Descriptors {
    /// Opens descriptors 0, 1 and 2.
    pub(crate) fn new(standard: [Resource; 3]) -> Self {
        let mut table = Self(BTreeMap::new());
        for (object, access) in standard.into_iter().zip([OpenFlags::READ, OpenFlags::WRITE, OpenFlags::WRITE]) {
            table.open(object, OpenFlags(access)).expect("an empty table has room");
        }
        table
    }

    pub(super) fn entry(&mut self, number: i32) -> Result<&mut Descriptor, Errno> {
        self.0.get_mut(&number).ok_or(Errno::BADF)
    }

    pub(crate) fn get(&self, number: i32) -> Result<std::cell::RefMut<'_, OpenFile>, Errno> {
        Ok(self.0.get(&number).ok_or(Errno::BADF)?.file.borrow_mut())
    }

    /// The file behind a descriptor, for a caller that cannot keep the table borrowed.
    pub(super) fn share(&self, number: i32) -> Result<Rc<RefCell<OpenFile>>, Errno> {
        Ok(self.0.get(&number).ok_or(Errno::BADF)?.file.clone())
    }

    /// The file behind each descriptor.
    pub(super) fn files(&self) -> impl Iterator<Item = &Rc<RefCell<OpenFile>>> {
        self.0.values().map(|descriptor| &descriptor.file)
    }

    pub(super) fn first_free(&self, least: i32) -> Result<i32, Errno> {
        (least.max(0)..MAX_DESCRIPTORS).find(|number| !self.0.contains_key(number)).ok_or(Errno::MFILE)
    }

    pub(crate) fn open(&mut self, object: Resource, flags: OpenFlags) -> Result<i32, Errno> {
        let number = self.first_free(0)?;
        if let Resource::Device(Device::Descriptor(original)) = object {
            return self.duplicate(original, number);
        }
        let file = Rc::new(RefCell::new(OpenFile { object, flags, position: 0, lock: None }));
        self.0.insert(number, Descriptor { file, closes_on_exec: flags.has(OpenFlags::CLOSE_ON_EXEC) });
        Ok(number)
    }

    /// Does what `dup2` does.
    pub(crate) fn duplicate(&mut self, original: i32, number: i32) -> Result<i32, Errno> {
        let file = self.entry(original)?.file.clone();
        if !(0..MAX_DESCRIPTORS).contains(&number) {
            return Err(Errno::BADF);
        }
        if number != original {
            self.0.insert(number, Descriptor { file, closes_on_exec: false });
        }
        Ok(number)
    }

    pub(crate) fn close(&mut self, number: i32) -> Result<(), Errno> {
        self.0.remove(&number).map(drop).ok_or(Errno::BADF)
    }
}

impl OpenFile {
    /// Reads at most `limit` bytes; none means the end of the file. `EAGAIN` means an empty pipe.
    pub(crate) fn read(&mut self, limit: u64, entropy: &mut Entropy) -> Result<Vec<u8>, Errno> {
        /// A device or the standard input gives at most this much at once.
        const PORTION: u64 = 1 << 20;
        if !self.flags.can_read() {
            return Err(Errno::BADF);
        } else if limit > 0 && self.would_block() {
            return Err(Errno::AGAIN);
        }
        let (mut bytes, portion) = (Vec::new(), limit.min(PORTION) as usize);
        match &mut self.object {
            Resource::Input(source) => {
                bytes.resize(portion, 0);
                let count = loop {
                    match source.read(&mut bytes) {
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                        result => break result?,
                    }
                };
                bytes.truncate(count);
            }
            Resource::Host(host, _) => drop(host.as_ref().take(limit.min(i32::MAX as u64)).read_to_end(&mut bytes)?),
            Resource::Memory(node) => {
                let node = node.borrow();
                let rest = node.bytes().get(self.position as usize..).unwrap_or_default();
                bytes.extend(&rest[..limit.min(rest.len() as u64) as usize]);
                self.position += bytes.len() as u64;
            }
            Resource::Pipe(queue) => bytes = queue.borrow_mut().read(portion),
            Resource::Device(Device::Zero) => bytes.resize(portion, 0),
            Resource::Device(Device::Random) => bytes = entropy.bytes(portion),
            Resource::Device(_) | Resource::Output { .. } => {}
            Resource::Directory(_) => return Err(Errno::ISDIR),
        }
        Ok(bytes)
    }

    /// Gives how many bytes it wrote, which is all but for a pipe. `now` is the time since 1970.
    pub(crate) fn write(&mut self, bytes: &[u8], now: u64) -> Result<usize, Failure> {
        if !self.flags.can_write() {
            return Err(Errno::BADF.into());
        } else if bytes.is_empty() {
            return Ok(0);
        } else if self.flags.has(OpenFlags::APPEND) {
            // Only a file that cannot seek refuses, and it appends anyway.
            let _ = self.seek(SeekFrom::End(0));
        }
        match &mut self.object {
            Resource::Output { sink, .. } => match sink.write_all(bytes).and_then(|()| sink.flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Err(Failure::ClosedPipe),
                result => result.map_err(Errno::from)?,
            },
            Resource::Host(host, _) => host.as_ref().write_all(bytes).map_err(Errno::from)?,
            Resource::Memory(node) => {
                let mut node = node.borrow_mut();
                node.write_at(self.position, bytes)?;
                node.modified = now;
                self.position += bytes.len() as u64;
            }
            Resource::Pipe(queue) if Rc::strong_count(queue) == 1 => return Err(Errno::PIPE.into()),
            Resource::Pipe(queue) => {
                return Ok(queue.borrow_mut().write(bytes, !self.flags.has(OpenFlags::NON_BLOCKING)));
            }
            Resource::Device(_) | Resource::Input(_) | Resource::Directory(_) => {}
        }
        Ok(bytes.len())
    }
}

pub(crate) fn descriptor_metadata(c: &Call<'_>, number: i32) -> Result<Metadata, Errno> {
    let file_type = match &c.state.get::<Descriptors>().get(number)?.object {
        Resource::Host(file, _) => return Ok(cap_std::fs::Metadata::from_file(file)?.into()),
        Resource::Memory(node) => return Ok(node.borrow().metadata()),
        Resource::Directory(opened) => return opened.metadata(c.state.get::<FileSystem>()),
        Resource::Device(_) | Resource::Output { is_terminal: true, .. } => FileType::Device,
        Resource::Input(_) | Resource::Output { .. } | Resource::Pipe(_) => FileType::Pipe,
    };
    let inode = number as u64 + 1;
    Ok(Metadata { file_type, permissions: 0o600, size: 0, device: 2, inode, links: 1, modified: START })
}
