//! Finding the file that a path stands for, and replacing it in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

use tempfile::NamedTempFile;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Shared by the drafts for as long as they exist.
static DRAFTING: RwLock<()> = RwLock::new(());

/// Waits until there is no draft, and lets no other start. Whoever ends the process early does, and so leaves none behind.
pub fn lock_drafts() -> RwLockWriteGuard<'static, ()> {
    DRAFTING.write().unwrap_or_else(PoisonError::into_inner)
}

/// The name to replace, with no link in it: a link stays a link, and its target is replaced.
///
/// `None` is for what must be written into. Renaming over a device or a pipe would remove it, and /dev/stdout may lead
/// to a file that the shell holds open.
pub(super) fn resolve(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Ok(None),
        // A link that leads nowhere is itself replaced.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return in_real_folder(path).map(Some),
        Err(error) => return Err(error),
    }
    let mut name = in_real_folder(path)?;
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&name);
        if folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd")) {
            return Ok(None);
        }
        let Ok(target) = fs::read_link(&name) else { break };
        name = in_real_folder(&folder.join(target))?;
    }
    Ok(Some(name))
}

/// `path` with the links of its folders resolved.
pub(super) fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    let name = path.file_name().filter(|name| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()));
    Ok(fs::canonicalize(folder_of(path))?.join(name.ok_or(io::ErrorKind::IsADirectory)?))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails unless a file can be made in `folder`, with room for a byte.
pub fn probe(folder: &Path) -> io::Result<()> {
    let _drafting = DRAFTING.read();
    draft_in(folder)?.as_file().write_all(b"\n")
}

/// Lets `fill` write a draft, which then takes the name `target`. A link of that name is replaced, not followed.
pub(super) fn replace(target: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let _drafting = DRAFTING.read();
    let draft = draft_in(folder_of(target))?;
    if let Some(old) = fs::symlink_metadata(target).ok().filter(fs::Metadata::is_file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    fill(draft.as_file())?;
    draft.persist(target).map(drop).map_err(|failed| failed.error)
}

fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    let create = |name: &Path| File::options().write(true).create_new(true).open(name);
    tempfile::Builder::new().prefix(".llvet-").make_in(folder, create)
}

/// Lets whoever may read the file run it.
pub(super) fn make_executable(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = file.metadata()?.permissions().mode();
        file.set_permissions(fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    Ok(())
}
