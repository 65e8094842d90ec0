//! The files under a campaign's folder. It may be a stranger's, so it is held as a handle, and no link leads out of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, OpenOptions};
use llvet_diagnostic::Failure;

/// An open folder. Every path that its methods take is relative to it.
pub(super) struct Files {
    /// As the user gave it, for messages.
    pub path: PathBuf,
    handle: Dir,
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl Files {
    /// `None` if there is no such folder.
    pub fn open(path: &Path) -> Result<Option<Self>, Failure> {
        let handle = unless_missing(Dir::open_ambient_dir(path, ambient_authority()));
        Ok(handle.map_err(Failure::cannot("read", path))?.map(|handle| Self { path: path.to_owned(), handle }))
    }

    pub fn create(path: &Path) -> Result<Self, Failure> {
        let made = Dir::create_ambient_dir_all(path, ambient_authority());
        let handle = made.and_then(|()| Dir::open_ambient_dir(path, ambient_authority()));
        Ok(Self { path: path.to_owned(), handle: handle.map_err(Failure::cannot("make", path))? })
    }

    pub fn has(&self, name: &str) -> bool {
        self.handle.symlink_metadata(name).is_ok()
    }

    /// The file whose lock stands for the folder's. Nothing is ever written to it.
    pub fn lock_file(&self) -> Result<File, Failure> {
        let file = self.handle.open_with(".lock", OpenOptions::new().read(true).write(true).create(true));
        Ok(file.map_err(Failure::cannot("write", &self.path.join(".lock")))?.into_std())
    }

    /// The folders directly in `parent`, which may be missing.
    pub fn folders_in(&self, parent: &Path) -> Result<Vec<PathBuf>, Failure> {
        let list = || {
            let mut folders = Vec::new();
            for entry in unless_missing(self.handle.read_dir(parent))?.into_iter().flatten() {
                let path = parent.join(entry?.file_name());
                if unless_missing(self.handle.metadata(&path))?.is_some_and(|it| it.is_dir()) {
                    folders.push(path);
                }
            }
            Ok(folders)
        };
        list().map_err(Failure::cannot("read", &self.path.join(parent)))
    }

    /// The file's text, or `None` if there is no such file.
    pub fn read(&self, path: &Path) -> Result<Option<String>, Failure> {
        // A pipe would never end.
        let text = self.handle.metadata(path).and_then(|metadata| match metadata.is_file() {
            true => self.handle.read_to_string(path),
            false => Err(io::Error::other("it is not a regular file")),
        });
        unless_missing(text).map_err(Failure::cannot("read", &self.path.join(path)))
    }

    /// Replaces the file whole, and makes its folder if need be.
    pub fn write(&self, path: &Path, text: &str) -> Result<(), Failure> {
        // The folder has one writer, so a draft needs no random name, and one left by a kill is replaced in time.
        let draft = path.with_file_name(".draft");
        let replace = || {
            path.parent().map_or(Ok(()), |parent| self.handle.create_dir_all(parent))?;
            // An old draft may be another name of some other file.
            unless_missing(self.handle.remove_file(&draft))?;
            let mut file = self.handle.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
            file.write_all(text.as_bytes())?;
            file.sync_data()?;
            self.handle.rename(&draft, &self.handle, path)
        };
        replace().map_err(Failure::cannot("write", &self.path.join(path)))
    }
}
