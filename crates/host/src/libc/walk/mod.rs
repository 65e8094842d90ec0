//! Walks over a folder and all that is under it.

mod fts;
mod ftw;

use std::os::unix::ffi::{OsStrExt, OsStringExt};

use crate::call::{Call, Errno, Failure, Table};
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::io::close_descriptor;
use crate::linux::fs::listing::entries_at;
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::{Name, enter_directory, working_directory};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    fts::FUNCTIONS,
    ftw::FUNCTIONS,
];

/// Where the paths of a walk start. It is the first working folder if the walk moves that, and otherwise `None`.
#[derive(Clone)]
struct Origin(Option<Vec<u8>>);

impl Origin {
    const UNMOVED: Self = Self(None);

    fn here(c: &Call<'_>) -> Result<Self, Errno> {
        Ok(Self(Some(working_directory(c)?.into_os_string().into_vec())))
    }

    fn name(&self, path: &[u8]) -> Name {
        match &self.0 {
            Some(folder) if !path.is_empty() && !path.starts_with(b"/") => Name::relative([folder, path].join(&b'/')),
            _ => Name::relative(path.to_vec()),
        }
    }

    /// Moves the working folder, if the walk does.
    fn go_to(&self, c: &mut Call<'_>, path: &[u8]) -> Result<(), Failure> {
        if self.0.is_some() { enter_directory(c, &self.name(path)) } else { Ok(()) }
    }

    fn require_readable(&self, c: &mut Call<'_>, folder: &[u8]) -> Result<(), Failure> {
        let number = open_path(c, &self.name(folder), OpenFlags(OpenFlags::DIRECTORY), 0)?;
        Ok(close_descriptor(c, number)?)
    }

    /// The paths of a folder's entries, with those of `.` and `..`.
    fn paths_in(&self, c: &mut Call<'_>, folder: &[u8]) -> Result<Vec<Vec<u8>>, Failure> {
        let (entries, prefix) = (entries_at(c, &self.name(folder))?, folder.strip_suffix(b"/").unwrap_or(folder));
        Ok(entries.iter().map(|(name, _)| [prefix, name.as_bytes()].join(&b'/')).collect())
    }
}

fn ends_in_dots(path: &[u8]) -> bool {
    path.ends_with(b"/.") || path.ends_with(b"/..")
}

/// The offset of a path's last name.
fn last_name(path: &[u8]) -> usize {
    path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)
}

fn status_size(c: &Call<'_>) -> u64 {
    c.target().x86_64_or(144, 128)
}
