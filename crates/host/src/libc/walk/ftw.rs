//! `ftw` and `nftw`.

use llvet_machine::Pointer;
use llvet_semantics::Scalar;

use super::{Origin, ends_in_dots, last_name, status_size};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::libc::sort::ordering;
use crate::linux::fs::status::{path_metadata, write_stat};
use crate::linux::fs::{FileType, Identity, LastLink, Metadata};

// The flags of `nftw`.
const PHYSICAL: i32 = 1;
const ONE_DEVICE: i32 = 2;
const CHANGE_DIRECTORY: i32 = 4;
const FOLDERS_LAST: i32 = 8;
const RETURNS_ACTION: i32 = 16;

// The actions.
const SKIP_SUBTREE: i32 = 2;
const SKIP_SIBLINGS: i32 = 3;

/// What the program is told that a name is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    File,
    Folder,
    UnreadableFolder,
    NoStatus,
    Link,
    FinishedFolder,
    DanglingLink,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("ftw ftw64", sig!(fn(Ptr, Ptr, Int) -> Int), |c| start(c, None)).calling_back(),
    on_linux64("nftw nftw64", sig!(fn(Ptr, Ptr, Int, Int) -> Int), |c| match c.int(3)? {
        flags if flags >> 5 != 0 => Err(Errno::INVAL.into()),
        flags => start(c, Some(flags)),
    })
    .calling_back(),
];

/// A folder that is being walked.
#[derive(Clone)]
struct Folder {
    path: Vec<u8>,
    metadata: Metadata,
    /// The entries that are left, last first. They are read once the program has seen the folder.
    paths: Option<Vec<Vec<u8>>>,
}

#[derive(Clone)]
struct Walk {
    function: Pointer,
    /// `None` for `ftw`.
    flags: Option<i32>,
    origin: Origin,
    open: Vec<Folder>,
    /// The folders that have been entered, which links may lead to again.
    entered: Vec<Identity>,
}

fn start(c: &mut Call<'_>, flags: Option<i32>) -> LibraryResult {
    let mut path = c.string(0)?;
    while path.len() > 1 && path.ends_with(b"/") {
        path.pop();
    }
    let origin = if flags.unwrap_or(0) & CHANGE_DIRECTORY == 0 { Origin::UNMOVED } else { Origin::here(c)? };
    let mut walk = Walk { function: c.pointer(1)?, flags, origin, open: Vec::new(), entered: Vec::new() };
    match walk.examine(c, &path)? {
        Some((visit, metadata)) => walk.report(c, path, visit, metadata),
        None => walk.resume(c),
    }
}

impl Walk {
    fn has(&self, flag: i32) -> bool {
        self.flags.is_some_and(|flags| flags & flag != 0)
    }

    /// Looks at a name, and opens it if it is a folder. Gives what the program must be told of it now.
    fn examine(&mut self, c: &mut Call<'_>, path: &[u8]) -> Result<Option<(Visit, Option<Metadata>)>, Failure> {
        let name = self.origin.name(path);
        let metadata = match path_metadata(c, &name, if self.has(PHYSICAL) { LastLink::Keep } else { LastLink::Follow })
        {
            Err(Failure::Errno(errno @ (Errno::NOENT | Errno::ACCES))) => {
                return match path_metadata(c, &name, LastLink::Keep) {
                    Ok(link) if link.file_type == FileType::Link => Ok(Some((Visit::DanglingLink, Some(link)))),
                    Err(Failure::Stop) => Err(Failure::Stop),
                    _ if self.open.is_empty() => Err(errno.into()),
                    _ => Ok(Some((Visit::NoStatus, None))),
                };
            }
            found => found?,
        };
        if self.has(ONE_DEVICE) && self.open.first().is_some_and(|top| top.metadata.device != metadata.device) {
            return Ok(None);
        } else if metadata.file_type != FileType::Directory {
            let visit = if metadata.file_type == FileType::Link { Visit::Link } else { Visit::File };
            return Ok(Some((visit, Some(metadata))));
        } else if !self.has(PHYSICAL) {
            if self.entered.contains(&metadata.identity()) {
                return Ok(None);
            }
            self.entered.push(metadata.identity());
        }
        match self.origin.require_readable(c, path) {
            Err(Failure::Errno(Errno::ACCES)) => return Ok(Some((Visit::UnreadableFolder, Some(metadata)))),
            checked => checked?,
        }
        self.open.push(Folder { path: path.to_vec(), metadata, paths: None });
        Ok((!self.has(FOLDERS_LAST)).then_some((Visit::Folder, Some(metadata))))
    }

    fn resume(mut self, c: &mut Call<'_>) -> LibraryResult {
        while let Some(mut folder) = self.open.pop() {
            if folder.paths.is_none() {
                folder.paths = Some(self.paths_in(c, &folder.path)?);
            }
            let Some(path) = folder.paths.as_mut().and_then(Vec::pop) else {
                if self.has(FOLDERS_LAST) {
                    return self.report(c, folder.path, Visit::FinishedFolder, Some(folder.metadata));
                }
                continue;
            };
            self.open.push(folder);
            if let Some((visit, metadata)) = self.examine(c, &path)? {
                return self.report(c, path, visit, metadata);
            }
        }
        self.finish(c, 0)
    }

    fn finish(&self, c: &mut Call<'_>, result: i32) -> LibraryResult {
        self.origin.go_to(c, b".")?;
        c.give(result)
    }

    /// A folder that the program has just removed is empty.
    fn paths_in(&self, c: &mut Call<'_>, folder: &[u8]) -> Result<Vec<Vec<u8>>, Failure> {
        match self.origin.paths_in(c, folder) {
            Err(Failure::Errno(Errno::NOENT)) => Ok(Vec::new()),
            paths => Ok(paths?.into_iter().rev().filter(|path| !ends_in_dots(path)).collect()),
        }
    }

    /// Calls the program, with arguments that last only for that call.
    fn report(mut self, c: &mut Call<'_>, path: Vec<u8>, visit: Visit, metadata: Option<Metadata>) -> LibraryResult {
        let (base, status_size) = (last_name(&path), status_size(c));
        let folder: &[u8] = match visit {
            Visit::FinishedFolder => &path,
            _ if base == 0 => b".",
            _ => &path[..base],
        };
        self.origin.go_to(c, folder)?;
        let blocks = [c.private_block(path.len() as u64 + 1)?, c.private_block(status_size)?, c.private_block(8)?];
        let [text, status, place] = blocks;
        c.write_text(text, &path)?;
        if let Some(metadata) = metadata {
            write_stat(c, status, &metadata)?;
        }
        let level = self.open.len() - usize::from(visit == Visit::Folder);
        c.write_record(place, 8, &[(0, 4, base as i64), (4, 4, level as i64)])?;
        let kind = if self.flags.is_none() && visit == Visit::DanglingLink { Visit::NoStatus } else { visit };
        let mut args = vec![c.pointer_value(text), c.pointer_value(status), Scalar::int(32, kind as u64).into()];
        args.extend(self.flags.map(|_| c.pointer_value(place)));
        c.call_back(self.function, args, move |c, result| {
            blocks.into_iter().try_for_each(|block| c.free_private_block(block))?;
            match ordering(c, &result)? {
                0 => {}
                action @ (SKIP_SUBTREE | SKIP_SIBLINGS) if self.has(RETURNS_ACTION) => {
                    self.open.truncate(level);
                    if let (SKIP_SIBLINGS, Some(parent)) = (action, self.open.last_mut()) {
                        parent.paths = Some(Vec::new());
                    }
                }
                result => return self.finish(c, result),
            }
            self.resume(c)
        })
    }
}
