//! An open directory, which stays the same directory whatever the program renames or removes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use super::{FileSystem, Metadata, Resolved};
use crate::call::Errno;

enum Whereabouts {
    At(PathBuf),
    Removed(Metadata),
}

#[derive(Clone)]
pub(crate) struct OpenDirectory(Rc<RefCell<Whereabouts>>);

impl OpenDirectory {
    /// Where it is now.
    pub(super) fn path(&self) -> Result<Resolved, Errno> {
        match &*self.0.borrow() {
            Whereabouts::At(path) => Ok(Resolved(path.clone())),
            Whereabouts::Removed(_) => Err(Errno::NOENT),
        }
    }

    pub(super) fn metadata(&self, files: &FileSystem) -> Result<Metadata, Errno> {
        match &*self.0.borrow() {
            Whereabouts::At(path) => files.metadata(&Resolved(path.clone())),
            Whereabouts::Removed(last) => Ok(Metadata { links: 0, ..*last }),
        }
    }
}

/// Every open directory.
#[derive(Default)]
pub(super) struct OpenDirectories(Vec<Weak<RefCell<Whereabouts>>>);

impl OpenDirectories {
    pub fn open(&mut self, path: PathBuf) -> OpenDirectory {
        let opened = Rc::new(RefCell::new(Whereabouts::At(path)));
        self.0.retain(|other| other.strong_count() > 0);
        self.0.push(Rc::downgrade(&opened));
        OpenDirectory(opened)
    }

    /// Follows a rename.
    pub fn moved(&self, from: &Path, to: &Path) {
        for opened in self.0.iter().filter_map(Weak::upgrade) {
            if let Whereabouts::At(path) = &mut *opened.borrow_mut()
                && let Ok(inner) = path.strip_prefix(from)
            {
                *path = to.components().chain(inner.components()).collect();
            }
        }
    }

    /// Notes that what was at `path`, with this metadata, is gone.
    pub fn removed(&self, path: &Path, last: Metadata) {
        for opened in self.0.iter().filter_map(Weak::upgrade) {
            let whereabouts = &mut *opened.borrow_mut();
            if matches!(whereabouts, Whereabouts::At(its) if its == path) {
                *whereabouts = Whereabouts::Removed(last);
            }
        }
    }
}
