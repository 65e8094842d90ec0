//! What to tell the user when the program's files are not the host's.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{FileSystem, LastLink, PRIVATE_DIRECTORY};

impl FileSystem {
    /// What a path of the program's would be on the host, from llvet's working directory.
    pub(super) fn as_on_host<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(PRIVATE_DIRECTORY).ok().filter(|_| self.grants.is_empty()).unwrap_or(path)
    }

    /// About a path that the program did not find, if it is only out of its reach.
    pub(super) fn refusal(&self, base: &Path, text: &[u8]) -> Option<String> {
        let text = Path::new(OsStr::from_bytes(text));
        let wanted = self.as_on_host(base).join(text);
        // A missing file in a folder that is missing too was most likely to be made there.
        let in_folder = || {
            let is_in_reach = self.resolve(base, text.parent()?.as_os_str().as_bytes(), LastLink::Follow);
            let is_in_reach = is_in_reach.and_then(|folder| self.metadata(&folder)).is_ok();
            wanted.parent().filter(|_| !is_in_reach)?.canonicalize().ok()
        };
        let found = wanted.canonicalize().ok().or_else(in_folder)?;
        // Runtimes probe these, and do without them.
        if self.on_host(&found).is_some() || found.starts_with("/proc") || found.starts_with("/sys") {
            return None;
        }
        let folder = if found.is_dir() { &found } else { found.parent()? };
        let (text, folder) = (text.display(), folder.display());
        Some(format!(
            "the program may not reach `{text}` on the host; `--dir {folder}` allows it, and `--read-dir` allows reading"
        ))
    }

    /// About the files that vanish with the run, if there are any.
    pub(crate) fn loss(&self) -> Option<String> {
        let mut files = self.tree.regular_files();
        let first = self.as_on_host(files.next()?);
        let folder = first.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let (first, folder) = (first.display(), folder.display());
        Some(match files.count() {
            0 => format!("the program wrote `{first}` only in memory, so it is gone; `--dir {folder}` keeps it"),
            more => format!(
                "the program wrote `{first}` and {more} more only in memory, so they are gone; `--dir {folder}` keeps the \
                 files in that folder"
            ),
        })
    }
}
