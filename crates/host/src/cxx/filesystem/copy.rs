//! `copy`, `copy_file` and `copy_symlink` (C++17 [fs.op.copy]).

use super::lexical;
use super::status::{FileType, Links, entries, find, read_link, status};
use super::tree::create_directory;
use crate::call::{Call, Errno, Failure};
use crate::cxx::c_library::Argument::{Address, Int, Long, Text};
use crate::cxx::c_library::{checked, with_block};
use crate::linux::fs::descriptor::OpenFlags;

/// A folder that is copied into itself must not exhaust the host's stack.
const MAX_DEPTH: u32 = 200;
const BLOCK_SIZE: u64 = 1 << 16;

/// A value of `copy_options`.
#[derive(Clone, Copy)]
pub(super) struct Options(pub(super) u64);

impl Options {
    const SKIP_EXISTING: u64 = 1;
    const OVERWRITE_EXISTING: u64 = 2;
    const UPDATE_EXISTING: u64 = 4;
    const RECURSIVE: u64 = 8;
    const COPY_SYMLINKS: u64 = 0x10;
    const SKIP_SYMLINKS: u64 = 0x20;
    const DIRECTORIES_ONLY: u64 = 0x40;
    const CREATE_SYMLINKS: u64 = 0x80;
    const CREATE_HARD_LINKS: u64 = 0x100;

    fn has(self, options: u64) -> bool {
        self.0 & options != 0
    }

    fn links(self, keeping: u64) -> Links {
        if self.has(keeping | Self::CREATE_SYMLINKS | Self::SKIP_SYMLINKS) { Links::Keep } else { Links::Follow }
    }
}

/// `depth` counts the folders that the copy has entered.
pub(super) fn copy(c: &mut Call<'_>, from: &[u8], to: &[u8], options: Options, depth: u32) -> Result<(), Failure> {
    if depth > MAX_DEPTH {
        return Err(c.unsupported(format_args!("of folders nested more than {MAX_DEPTH} deep")).into());
    }
    let (source, target) = (status(c, from, options.links(Options::COPY_SYMLINKS))?, find(c, to, options.links(0))?);
    let target_type = target.map(|target| target.file_type);
    if source.file_type.is_other() || target_type.is_some_and(FileType::is_other) {
        return Err(Errno::INVAL.into());
    } else if target.is_some_and(|target| target.identity == source.identity) {
        return Err(Errno::EXIST.into());
    }
    match source.file_type {
        FileType::Link if options.has(Options::SKIP_SYMLINKS) => Ok(()),
        FileType::Link if target.is_none() && options.has(Options::COPY_SYMLINKS) => copy_symlink(c, from, to),
        FileType::Link => Err(Errno::INVAL.into()),
        FileType::Regular if options.has(Options::DIRECTORIES_ONLY) => Ok(()),
        FileType::Regular if options.has(Options::CREATE_SYMLINKS) => link(c, "symlink", from, to),
        FileType::Regular if options.has(Options::CREATE_HARD_LINKS) => link(c, "link", from, to),
        FileType::Regular if target_type == Some(FileType::Directory) => {
            copy_file(c, from, &lexical::join(to, lexical::filename(from)), options).map(drop)
        }
        FileType::Regular if target_type == Some(FileType::Link) => Err(Errno::INVAL.into()),
        FileType::Regular => copy_file(c, from, to, options).map(drop),
        _ if target_type == Some(FileType::Regular) || options.has(Options::CREATE_SYMLINKS) => {
            Err(Errno::ISDIR.into())
        }
        _ if options.has(Options::RECURSIVE) || (options.0 == 0 && depth == 0) => {
            if target.is_none() {
                create_directory(c, to, source.permissions)?;
            }
            entries(c, from)?.into_iter().try_for_each(|entry| {
                copy(c, &entry.path, &lexical::join(to, lexical::filename(&entry.path)), options, depth + 1)
            })
        }
        _ => Ok(()),
    }
}

/// Calls a function of the C library that takes two paths.
pub(super) fn link(c: &mut Call<'_>, function: &str, from: &[u8], to: &[u8]) -> Result<(), Failure> {
    checked(c, function, &[Text(from), Text(to)]).map(drop)
}

pub(super) fn copy_symlink(c: &mut Call<'_>, from: &[u8], to: &[u8]) -> Result<(), Failure> {
    let target = read_link(c, from)?;
    link(c, "symlink", &target, to)
}

/// Says whether the file was copied.
pub(super) fn copy_file(c: &mut Call<'_>, from: &[u8], to: &[u8], options: Options) -> Result<bool, Failure> {
    let (target, source) = (find(c, to, Links::Follow)?, status(c, from, Links::Follow)?);
    let may_replace = options.has(Options::OVERWRITE_EXISTING | Options::UPDATE_EXISTING);
    match target {
        _ if source.file_type != FileType::Regular => return Err(Errno::INVAL.into()),
        Some(target) if target.file_type != FileType::Regular => return Err(Errno::INVAL.into()),
        Some(target) if target.identity == source.identity => return Err(Errno::EXIST.into()),
        Some(_) if options.has(Options::SKIP_EXISTING) => return Ok(false),
        Some(target) if options.has(Options::UPDATE_EXISTING) && source.modified <= target.modified => {
            return Ok(false);
        }
        Some(_) if !may_replace => return Err(Errno::EXIST.into()),
        _ => {}
    }
    let flags =
        OpenFlags::WRITE | OpenFlags::CREATE | if may_replace { OpenFlags::TRUNCATE } else { OpenFlags::EXCLUSIVE };
    let copied = with_file(c, from, OpenFlags::READ, |c, input| {
        with_file(c, to, flags, |c, output| {
            checked(c, "fchmod", &[Int(output), Int(source.permissions)])?;
            transfer(c, input, output)
        })
    });
    match copied {
        // The name is that of a link which leads nowhere.
        Err(Failure::Errno(Errno::EXIST)) if options.has(Options::SKIP_EXISTING) => Ok(false),
        result => result.map(|()| true),
    }
}

fn with_file(
    c: &mut Call<'_>,
    path: &[u8],
    flags: i32,
    work: impl FnOnce(&mut Call<'_>, i32) -> Result<(), Failure>,
) -> Result<(), Failure> {
    const OWNER_WRITES: i32 = 0o200;
    let descriptor = checked(c, "open", &[Text(path), Int(flags), Int(OWNER_WRITES)])?.address as i32;
    let result = work(c, descriptor);
    if matches!(result, Ok(()) | Err(Failure::Errno(_))) {
        checked(c, "close", &[Int(descriptor)])?;
    }
    result
}

fn transfer(c: &mut Call<'_>, input: i32, output: i32) -> Result<(), Failure> {
    with_block(c, BLOCK_SIZE, |c, block| {
        while let length @ 1.. = checked(c, "read", &[Int(input), Address(block), Long(BLOCK_SIZE as i64)])?.address {
            let mut done = 0;
            while done < length {
                let rest = [Int(output), Address(block.offset(done)), Long((length - done) as i64)];
                done += checked(c, "write", &rest)?.address;
            }
        }
        Ok(())
    })
}
