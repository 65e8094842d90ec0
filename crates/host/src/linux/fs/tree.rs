//! The files that live in memory.
//!
//! Paths here are absolute and already resolved: they hold no `.`, no `..` and no symbolic link but the last name.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use super::pipe::Pipe;
use super::times::Times;
use super::{FileType, Metadata};
use crate::call::Errno;

/// How many bytes all files may hold together. A write beyond it fails as on a full disk.
pub(super) const CAPACITY: u64 = 1 << 30;

/// A file that is not a store of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Device {
    Null,
    Zero,
    /// It reads as `Zero` does, and has no room to write.
    Full,
    Random,
    UnlimitedRandom,
    /// The controlling terminal, which no process has.
    Terminal,
    /// Opening it reopens the file of this descriptor.
    Descriptor(i32),
}

impl Device {
    pub(super) const ALL: [Self; 9] = [
        Self::Null,
        Self::Zero,
        Self::Full,
        Self::Random,
        Self::UnlimitedRandom,
        Self::Terminal,
        Self::Descriptor(0),
        Self::Descriptor(1),
        Self::Descriptor(2),
    ];

    pub(super) fn path(self) -> &'static Path {
        Path::new(match self {
            Self::Null => "/dev/null",
            Self::Zero => "/dev/zero",
            Self::Full => "/dev/full",
            Self::Random => "/dev/random",
            Self::UnlimitedRandom => "/dev/urandom",
            Self::Terminal => "/dev/tty",
            Self::Descriptor(0) => "/dev/stdin",
            Self::Descriptor(1) => "/dev/stdout",
            Self::Descriptor(_) => "/dev/stderr",
        })
    }

    /// Its major and minor number on Linux.
    fn number(self) -> u64 {
        match self {
            Self::Null => 0x103,
            Self::Zero => 0x105,
            Self::Full => 0x107,
            Self::Random => 0x108,
            Self::UnlimitedRandom => 0x109,
            Self::Terminal => 0x500,
            Self::Descriptor(_) => 0,
        }
    }
}

pub(super) enum Content {
    Bytes(Vec<u8>),
    Directory,
    Link(PathBuf),
    Device(Device),
    /// A named pipe finds here what it holds, while anyone has it open.
    Pipe(Weak<Pipe>),
    Socket,
    Anonymous,
    /// The running program, which has no bytes to read.
    Program,
}

pub(super) struct Node {
    pub(super) content: Content,
    pub(super) permissions: u32,
    pub(super) times: Times,
    inode: u64,
    pub(super) links: u64,
    /// The bytes that all files hold.
    used: Rc<Cell<u64>>,
}

/// A node outlives its names while it is open.
pub(super) type SharedNode = Rc<RefCell<Node>>;

impl Node {
    pub(super) fn bytes(&self) -> &[u8] {
        if let Content::Bytes(bytes) = &self.content { bytes } else { &[] }
    }

    pub(super) fn resize(&mut self, size: u64) -> Result<(), Errno> {
        let Content::Bytes(bytes) = &mut self.content else { return Err(Errno::INVAL) };
        let used = (self.used.get() - bytes.len() as u64).checked_add(size).filter(|&used| used <= CAPACITY);
        self.used.set(used.ok_or(Errno::NOSPC)?);
        bytes.resize(size as usize, 0);
        Ok(())
    }

    pub(super) fn write_at(&mut self, position: u64, data: &[u8]) -> Result<(), Errno> {
        let end = position.saturating_add(data.len() as u64);
        self.resize(end.max(self.bytes().len() as u64))?;
        if let Content::Bytes(bytes) = &mut self.content {
            bytes[position as usize..end as usize].copy_from_slice(data);
        }
        Ok(())
    }

    fn is_directory(&self) -> bool {
        matches!(self.content, Content::Directory)
    }

    pub(super) fn metadata(&self) -> Metadata {
        let (file_type, size) = match &self.content {
            Content::Bytes(bytes) => (FileType::Regular, bytes.len()),
            Content::Directory => (FileType::Directory, 4096),
            Content::Link(target) => (FileType::Link, target.as_os_str().len()),
            Content::Device(_) => (FileType::Device, 0),
            Content::Pipe(_) => (FileType::Pipe, 0),
            Content::Socket => (FileType::Socket, 0),
            Content::Anonymous => (FileType::Anonymous, 0),
            Content::Program => (FileType::Regular, 0),
        };
        let Self { permissions, inode, links, times, .. } = *self;
        // A link's target is kept with its name.
        let blocks = if file_type == FileType::Link { 0 } else { size.div_ceil(4096) as u64 * 8 };
        let represents = if let Content::Device(device) = self.content { device.number() } else { 0 };
        Metadata {
            file_type,
            permissions,
            size: size as u64,
            blocks,
            represents,
            device: 1,
            inode,
            links,
            times,
            owner: None,
        }
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.used.set(self.used.get() - self.bytes().len() as u64);
    }
}

/// Every name in memory.
#[derive(Default)]
pub(super) struct Tree {
    nodes: BTreeMap<PathBuf, SharedNode>,
    inodes: u64,
    used: Rc<Cell<u64>>,
}

impl Tree {
    pub(super) fn has_name(&self, node: &SharedNode) -> bool {
        self.nodes.values().any(|named| Rc::ptr_eq(named, node))
    }

    /// The bytes that all files hold.
    pub(super) fn used(&self) -> u64 {
        self.used.get()
    }

    pub(super) fn get(&self, path: &Path) -> Result<&SharedNode, Errno> {
        self.nodes.get(path).ok_or(Errno::NOENT)
    }

    /// A node that has no name yet.
    pub(super) fn new_node(&mut self, content: Content, permissions: u32, now: u64) -> SharedNode {
        self.inodes += 1;
        let (inode, used) = (self.inodes, self.used.clone());
        Rc::new(RefCell::new(Node { content, permissions, times: Times::all(now), inode, links: 0, used }))
    }

    pub(super) fn create(&mut self, path: &Path, content: Content, permissions: u32, now: u64) -> Result<(), Errno> {
        let node = self.new_node(content, permissions, now);
        self.link(path, node, now)
    }

    pub(super) fn link(&mut self, path: &Path, node: SharedNode, now: u64) -> Result<(), Errno> {
        if self.nodes.contains_key(path) {
            return Err(Errno::EXIST);
        }
        let is_directory = node.borrow().is_directory();
        node.borrow_mut().links += 1 + u64::from(is_directory);
        node.borrow_mut().times.changed = now;
        self.count_in_parent(path, is_directory.into());
        self.nodes.insert(path.to_owned(), node);
        Ok(())
    }

    /// Each directory in another is a link to it, by its `..`.
    fn count_in_parent(&self, path: &Path, directories: i64) {
        if let Some(Ok(parent)) = path.parent().map(|parent| self.get(parent)) {
            let links = &mut parent.borrow_mut().links;
            *links = links.saturating_add_signed(directories);
        }
    }

    /// `path` and everything under it.
    fn subtree(&self, path: &Path) -> impl Iterator<Item = &PathBuf> {
        self.nodes.range(path.to_owned()..).map(|(name, _)| name).take_while(move |name| name.starts_with(path))
    }

    pub(super) fn names_in(&self, directory: &Path) -> Vec<OsString> {
        let children = self.subtree(directory).filter(|path| path.parent() == Some(directory));
        children.filter_map(|path| path.file_name().map(OsString::from)).collect()
    }

    /// The names of the files that hold bytes, in order.
    pub(super) fn regular_files(&self) -> impl Iterator<Item = &Path> {
        self.nodes
            .iter()
            .filter(|(_, node)| matches!(node.borrow().content, Content::Bytes(_)))
            .map(|(path, _)| &**path)
    }

    /// Removes a name, which must be an empty directory if and only if `file_type` says so.
    pub(super) fn remove(&mut self, path: &Path, file_type: FileType, now: u64) -> Result<(), Errno> {
        let mut node = self.get(path)?.borrow_mut();
        match (node.is_directory(), file_type == FileType::Directory) {
            (true, false) => return Err(Errno::ISDIR),
            (false, true) => return Err(Errno::NOTDIR),
            _ if self.subtree(path).nth(1).is_some() => return Err(Errno::NOTEMPTY),
            _ => node.links -= 1,
        }
        node.times.changed = now;
        self.count_in_parent(path, -i64::from(node.is_directory()));
        drop(node);
        self.nodes.remove(path);
        Ok(())
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path, now: u64) -> Result<(), Errno> {
        let file_type = self.get(from)?.borrow().metadata().file_type;
        if self.get(to).is_ok_and(|other| Rc::ptr_eq(other, &self.nodes[from])) {
            return Ok(());
        } else if from.starts_with(to) {
            return Err(Errno::NOTEMPTY);
        } else if to.starts_with(from) {
            return Err(Errno::INVAL);
        } else if self.nodes.contains_key(to) {
            self.remove(to, file_type, now)?;
        }
        self.get(from)?.borrow_mut().times.changed = now;
        let directories = i64::from(file_type == FileType::Directory);
        self.count_in_parent(from, -directories);
        self.count_in_parent(to, directories);
        for old in self.subtree(from).cloned().collect::<Vec<_>>() {
            let new = to.components().chain(old.components().skip(from.components().count())).collect();
            let node = self.nodes.remove(&old).ok_or(Errno::NOENT)?;
            self.nodes.insert(new, node);
        }
        Ok(())
    }
}
