//! Open files and the table of descriptors.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use rustix::fs::{OFlags, fcntl_getfl, fcntl_setfl};

use super::change::Change;
use super::channel::{Channel, Filling, event};
use super::grant::Right;
use super::listing::Entry;
use super::lock::Holder;
use super::open_directory::OpenDirectory;
use super::times::Times;
use super::tree::{Device, SharedNode};
use super::{FileSystem, FileType, Metadata, host_stream};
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
    pub(crate) const PATH_ONLY: i32 = 0o10000000;
    pub(super) const UNNAMED: i32 = 0o20000000 | Self::DIRECTORY;

    /// The flags that a program for `target` means by `flags`.
    pub(crate) fn on_target(target: &Target, flags: i32) -> Self {
        const ARM_DIRECTORY: i32 = 0o40000;
        const ARM_NO_FOLLOW: i32 = 0o100000;
        if !target.has_arm_open_flags {
            return Self(flags);
        }
        // ARM has these two where x86-64 has `O_DIRECT` and `O_LARGEFILE`, which change nothing here, and the reverse.
        let (swapped, moved) = (Self::DIRECTORY | Self::NO_FOLLOW, ARM_DIRECTORY | ARM_NO_FOLLOW);
        Self(flags & !(swapped | moved) | (flags & moved) << 2)
    }

    /// Without those that `O_PATH` overrides.
    pub(super) fn in_effect(self) -> Self {
        const KEPT: i32 = OpenFlags::PATH_ONLY | OpenFlags::DIRECTORY | OpenFlags::NO_FOLLOW | OpenFlags::CLOSE_ON_EXEC;
        if self.has(Self::PATH_ONLY) { Self(self.0 & KEPT) } else { self }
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
        self.has(Self::TRUNCATE)
    }
}

/// What a descriptor leads to.
#[allow(private_interfaces, reason = "only `fs` looks inside")]
pub(crate) enum Resource {
    Input(Box<dyn Read>),
    Output { sink: Box<dyn Write>, is_terminal: bool },
    Memory(SharedNode),
    Host(Rc<File>, Right),
    Directory(OpenDirectory),
    Device(Device),
    Channel(Rc<dyn Channel>),
}

/// What duplicates of a descriptor share.
pub(crate) struct OpenFile {
    pub(super) object: Resource,
    pub(crate) flags: OpenFlags,
    /// The position in a file in memory, or in a directory's listing.
    pub(super) position: u64,
    /// The entries that a directory had when it was last read from its start.
    pub(super) listing: Vec<Entry>,
    pub(super) holder: Holder,
    /// The descriptor that it was opened as, which tells the standard streams apart.
    first_number: i32,
    /// Whether it is a pipe, a socket or a device of the host.
    pub(super) is_host_stream: bool,
}

impl OpenFile {
    /// Fails if it was opened by `O_PATH`, and so only stands for a place.
    pub(super) fn require_contents(&self) -> Result<(), Errno> {
        if self.flags.has(OpenFlags::PATH_ONLY) { Err(Errno::BADF) } else { Ok(()) }
    }

    /// What the program may do where the file lies.
    pub(super) fn right(&self, files: &FileSystem) -> Result<Right, Errno> {
        Ok(match &self.object {
            Resource::Host(_, right) => *right,
            Resource::Directory(opened) => files.right_at(&opened.path()?),
            _ => Right::ReadAndWrite,
        })
    }

    pub(crate) fn seek(&mut self, to: SeekFrom) -> Result<u64, Errno> {
        self.require_contents()?;
        let size = match &mut self.object {
            Resource::Host(file, _) => return Ok(file.as_ref().seek(to)?),
            Resource::Memory(node) => node.borrow().bytes().len() as u64,
            Resource::Directory(_) => self.listing.len() as u64,
            Resource::Device(_) => return Ok(0),
            Resource::Channel(channel) if channel.anchor().file_type() == FileType::Anonymous => return Ok(0),
            Resource::Input(_) | Resource::Output { .. } | Resource::Channel(_) => return Err(Errno::SPIPE),
        };
        self.position = seek_target(to, self.position, size)?;
        Ok(self.position)
    }

    /// Whether a write would leave a hole in a file in memory.
    pub(super) fn is_beyond_end(&self) -> bool {
        matches!(&self.object, Resource::Memory(node) if self.position > node.borrow().bytes().len() as u64)
    }

    pub(crate) fn is_terminal(&self) -> bool {
        matches!(self.object, Resource::Output { is_terminal: true, .. })
    }

    pub(crate) fn channel(&self) -> Option<Rc<dyn Channel>> {
        if let Resource::Channel(channel) = &self.object { Some(channel.clone()) } else { None }
    }

    pub(super) fn channel_of_type<T: Channel>(&self) -> Option<Rc<T>> {
        (self.channel()? as Rc<dyn Any>).downcast().ok()
    }

    /// What `poll` sees. Streams that are lent by whoever started the run count as always ready.
    pub(super) fn events(&self) -> u32 {
        match &self.object {
            Resource::Channel(channel) => channel.events(),
            Resource::Host(file, _) if self.is_host_stream => host_stream::events(file),
            Resource::Input(_) => event::READABLE,
            Resource::Output { .. } => event::WRITABLE,
            _ => event::READABLE | event::WRITABLE,
        }
    }

    /// Changes the flags. The host does the appending to its own files, since other programs may move their end.
    pub(crate) fn set_flags(&mut self, flags: OpenFlags) -> io::Result<()> {
        let appends = flags.has(OpenFlags::APPEND);
        if let Resource::Host(file, _) = &self.object
            && appends != self.flags.has(OpenFlags::APPEND)
        {
            let mut of_host = fcntl_getfl(file)?;
            of_host.set(OFlags::APPEND, appends);
            fcntl_setfl(file, of_host)?;
        }
        self.flags = flags;
        Ok(())
    }

    /// What `F_GETFL` says.
    pub(super) fn status_flags(&self, target: &Target) -> i32 {
        const SYNCHRONOUS: i32 = 0o4010000;
        let kept = self.flags.0 & (3 | OpenFlags::APPEND | OpenFlags::NON_BLOCKING | SYNCHRONOUS);
        let of_opening = self.flags.0 & (OpenFlags::DIRECTORY | OpenFlags::NO_FOLLOW);
        let (of_opening, large_file) =
            if target.has_arm_open_flags { (of_opening >> 2, 0o400000) } else { (of_opening, 0o100000) };
        match &self.object {
            Resource::Channel(_) | Resource::Input(_) | Resource::Output { .. } => kept,
            _ if self.flags.has(OpenFlags::PATH_ONLY) => of_opening | OpenFlags::PATH_ONLY,
            // Whatever was opened by a name has `O_LARGEFILE`.
            _ => kept | of_opening | large_file,
        }
    }

    /// Notes a change of the contents. The host does so by itself.
    pub(super) fn touch(&self, now: u64) {
        if let Resource::Memory(node) = &self.object {
            node.borrow_mut().times.touch(now);
        }
    }

    pub(super) fn resize(&mut self, size: u64) -> Result<(), Errno> {
        match &self.object {
            Resource::Host(file, _) if self.flags.can_write() => Ok(file.set_len(size)?),
            Resource::Memory(node) if self.flags.can_write() => node.borrow_mut().resize(size),
            _ => Err(Errno::INVAL),
        }
    }

    /// Gives whether the file is of a kind that has such things.
    pub(super) fn change(&self, files: &FileSystem, change: Change, now: u64) -> Result<bool, Errno> {
        self.require_contents()?;
        match &self.object {
            Resource::Host(file, right) => change.apply_on_host(files, file, *right)?,
            Resource::Memory(node) => change.apply(&mut node.borrow_mut(), now),
            Resource::Channel(channel) => change.apply(&mut channel.anchor().node.borrow_mut(), now),
            Resource::Directory(opened) => files.change(&opened.path()?, change, now)?,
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
pub(crate) struct Descriptor {
    file: Rc<RefCell<OpenFile>>,
    pub(crate) closes_on_exec: bool,
}

/// The open descriptors.
#[derive(Clone, Default)]
pub(crate) struct Descriptors {
    open: BTreeMap<i32, Descriptor>,
    /// Stands for the process in its locks.
    pub(super) holder: Holder,
}

impl Descriptors {
    /// Opens descriptors 0, 1 and 2.
    pub(crate) fn new(standard: [Resource; 3]) -> Self {
        let mut table = Self::default();
        for (object, access) in standard.into_iter().zip([OpenFlags::READ, OpenFlags::WRITE, OpenFlags::WRITE]) {
            table.open(object, OpenFlags(access)).expect("an empty table has room");
        }
        table
    }

    /// Opens a descriptor that llvet itself was started with, under the same number.
    pub(crate) fn inherit(&mut self, number: i32, file: Rc<File>) -> Result<(), Errno> {
        let modes = fcntl_getfl(&file).map_err(io::Error::from)?;
        let access = [OFlags::RDONLY, OFlags::WRONLY, OFlags::RDWR].iter().position(|&it| modes & OFlags::RWMODE == it);
        let kept = [(OFlags::APPEND, OpenFlags::APPEND), (OFlags::NONBLOCK, OpenFlags::NON_BLOCKING)];
        let status: i32 = kept.into_iter().filter(|&(mode, _)| modes.contains(mode)).map(|(_, flag)| flag).sum();
        let flags = OpenFlags(access.ok_or(Errno::BADF)? as i32 | status);
        let opened = self.open(Resource::Host(file, Right::ReadAndWrite), flags)?;
        if opened == number { Ok(()) } else { self.duplicate(opened, number).and(self.close(opened)) }
    }

    pub(crate) fn entry(&mut self, number: i32) -> Result<&mut Descriptor, Errno> {
        self.open.get_mut(&number).ok_or(Errno::BADF)
    }

    pub(crate) fn get(&self, number: i32) -> Result<std::cell::RefMut<'_, OpenFile>, Errno> {
        Ok(self.open.get(&number).ok_or(Errno::BADF)?.file.borrow_mut())
    }

    /// The file behind a descriptor, for a caller that cannot keep the table borrowed.
    pub(crate) fn share(&self, number: i32) -> Result<Rc<RefCell<OpenFile>>, Errno> {
        Ok(self.open.get(&number).ok_or(Errno::BADF)?.file.clone())
    }

    /// The open descriptors, each with whether it closes on `exec`.
    pub(super) fn numbers(&self) -> Vec<(i32, bool)> {
        self.open.iter().map(|(&number, descriptor)| (number, descriptor.closes_on_exec)).collect()
    }

    pub(crate) fn first_free(&self, least: i32) -> Result<i32, Errno> {
        (least.max(0)..MAX_DESCRIPTORS).find(|number| !self.open.contains_key(number)).ok_or(Errno::MFILE)
    }

    pub(crate) fn open(&mut self, object: Resource, flags: OpenFlags) -> Result<i32, Errno> {
        let (position, listing, holder) = Default::default();
        let first_number = self.first_free(0)?;
        let is_host_stream = matches!(&object, Resource::Host(file, _) if host_stream::is_stream(file));
        let mut file =
            OpenFile { object, flags: OpenFlags(0), position, listing, holder, first_number, is_host_stream };
        file.set_flags(flags)?;
        self.adopt(Rc::new(RefCell::new(file)), flags.has(OpenFlags::CLOSE_ON_EXEC))
    }

    /// Opens both, or neither.
    pub(crate) fn open_pair(&mut self, [first, second]: [(Resource, OpenFlags); 2]) -> Result<[i32; 2], Errno> {
        self.first_free(self.first_free(0)? + 1)?;
        Ok([self.open(first.0, first.1)?, self.open(second.0, second.1)?])
    }

    /// Gives a descriptor to a file that is already open.
    pub(crate) fn adopt(&mut self, file: Rc<RefCell<OpenFile>>, closes_on_exec: bool) -> Result<i32, Errno> {
        let number = self.first_free(0)?;
        self.open.insert(number, Descriptor { file, closes_on_exec });
        Ok(number)
    }

    /// Does what `dup2` does.
    pub(crate) fn duplicate(&mut self, original: i32, number: i32) -> Result<i32, Errno> {
        let file = self.entry(original)?.file.clone();
        if !(0..MAX_DESCRIPTORS).contains(&number) {
            return Err(Errno::BADF);
        }
        if number != original {
            self.open.insert(number, Descriptor { file, closes_on_exec: false });
        }
        Ok(number)
    }

    pub(crate) fn close(&mut self, number: i32) -> Result<(), Errno> {
        self.open.remove(&number).map(drop).ok_or(Errno::BADF)
    }
}

impl OpenFile {
    /// Reads at most `limit` bytes; none means the end of the file. `EAGAIN` means an empty channel.
    pub(crate) fn read(&mut self, limit: u64, entropy: &mut Entropy) -> Result<Vec<u8>, Errno> {
        /// A device or the standard input gives at most this much at once.
        const PORTION: u64 = 1 << 20;
        self.require_contents()?;
        if !self.flags.can_read() {
            return Err(Errno::BADF);
        }
        let (mut bytes, portion) = (Vec::new(), limit.min(PORTION) as usize);
        match &mut self.object {
            Resource::Input(source) => bytes = read_portion(source, portion)?,
            // A short portion is all that a pipe or a terminal has for now.
            Resource::Host(host, _) => loop {
                let wanted = (limit.min(i32::MAX as u64) - bytes.len() as u64).min(PORTION) as usize;
                let mut read = |host: &File| host_stream::read(host, wanted, &mut bytes);
                let never_waits = self.flags.has(OpenFlags::NON_BLOCKING);
                let count = if never_waits { with_flag(host, OFlags::NONBLOCK, true, read) } else { read(host) }?;
                if count < PORTION as usize {
                    break;
                }
            },
            Resource::Memory(node) => {
                let node = node.borrow();
                let rest = node.bytes().get(self.position as usize..).unwrap_or_default();
                bytes.extend(&rest[..limit.min(rest.len() as u64) as usize]);
                self.position += bytes.len() as u64;
            }
            Resource::Channel(channel) => bytes = channel.read(limit as usize, self.flags)?,
            Resource::Device(Device::Zero | Device::Full) => bytes.resize(portion, 0),
            Resource::Device(Device::Random | Device::UnlimitedRandom) => bytes = entropy.bytes(portion),
            Resource::Device(_) | Resource::Output { .. } => {}
            Resource::Directory(_) => return Err(Errno::ISDIR),
        }
        Ok(bytes)
    }

    /// Gives how many bytes it wrote, which is all but for a channel. It never waits. `now` is the time since 1970.
    pub(crate) fn write(&mut self, bytes: &[u8], now: u64) -> Result<usize, Failure> {
        if !self.flags.can_write() {
            return Err(Errno::BADF.into());
        } else if bytes.is_empty() {
            return Ok(0);
        }
        match &mut self.object {
            Resource::Output { sink, .. } => match sink.write_all(bytes).and_then(|()| sink.flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Err(Failure::ClosedPipe),
                result => result.map_err(Errno::from)?,
            },
            Resource::Host(host, _) => host.as_ref().write_all(bytes).map_err(Errno::from)?,
            Resource::Memory(node) => {
                let mut node = node.borrow_mut();
                if self.flags.has(OpenFlags::APPEND) {
                    self.position = node.bytes().len() as u64;
                }
                node.write_at(self.position, bytes)?;
                node.times.touch(now);
                self.position += bytes.len() as u64;
            }
            Resource::Channel(channel) => {
                let filling =
                    if self.flags.has(OpenFlags::NON_BLOCKING) { Filling::ToCapacity } else { Filling::Beyond };
                return Ok(channel.write(bytes, filling)?);
            }
            Resource::Device(Device::Full) => return Err(Errno::NOSPC.into()),
            Resource::Device(_) | Resource::Input(_) | Resource::Directory(_) => {}
        }
        Ok(bytes.len())
    }
}

/// What one read of at most `limit` bytes gives.
fn read_portion(source: &mut dyn Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; limit];
    let count = loop {
        match source.read(&mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => break result?,
        }
    };
    bytes.truncate(count);
    Ok(bytes)
}

/// Sets or clears a flag of a host file for one transfer.
pub(super) fn with_flag<T>(
    file: &File,
    flag: OFlags,
    is_set: bool,
    transfer: impl FnOnce(&File) -> io::Result<T>,
) -> io::Result<T> {
    let flags = fcntl_getfl(file)?;
    fcntl_setfl(file, if is_set { flags | flag } else { flags - flag })?;
    let outcome = transfer(file);
    fcntl_setfl(file, flags)?;
    outcome
}

pub(crate) fn descriptor_metadata(c: &Call<'_>, number: i32) -> Result<Metadata, Errno> {
    /// The number of `/dev/pts/0`.
    const TERMINAL: u64 = 0x8800;
    let opened = c.state.get::<Descriptors>().get(number)?;
    let (file_type, represents, inode) = match &opened.object {
        Resource::Host(file, _) => return Ok(cap_std::fs::Metadata::from_file(file)?.into()),
        Resource::Memory(node) => return Ok(node.borrow().metadata()),
        Resource::Channel(channel) => return Ok(channel.anchor().node.borrow().metadata()),
        Resource::Directory(opened) => return opened.metadata(c.state.get::<FileSystem>()),
        Resource::Device(device) => {
            return Ok(c.state.get::<FileSystem>().tree.get(device.path())?.borrow().metadata());
        }
        Resource::Output { is_terminal: true, .. } => (FileType::Device, TERMINAL, TERMINAL),
        Resource::Input(_) | Resource::Output { .. } => (FileType::Pipe, 0, opened.first_number as u64 + 1),
    };
    Ok(Metadata {
        file_type,
        permissions: 0o600,
        size: 0,
        blocks: 0,
        represents,
        device: 2,
        inode,
        links: 1,
        times: Times::all(START),
        owner: None,
    })
}
