//! The operations of `<filesystem>`. Each is declared in its throwing form, and has a twin that takes an `error_code`.

use super::copy::{self, Options, link};
use super::error::{Context, Error, Reporter};
use super::status::{self, FileType, Links, NO_FOLLOW, find, status};
use super::{lexical, path, tree};
use crate::call::{Call, Errno, Failure, Library, LibraryFunction, LibraryResult, Table, Type, on_linux64, sig};
use crate::cxx::abi::WORD;
use crate::cxx::c_library::Argument::{Address, Int, Long, Text};
use crate::cxx::c_library::{checked, with_block};
use crate::cxx::names::expand;
use crate::libc::environment::environment_text;
use crate::linux::fs::paths::WORKING_DIRECTORY;

/// The class of the twins.
const WITH_CODE: &str = "St10error_code";
const SECOND: i64 = 1_000_000_000;
/// The seconds from 1970 to the epoch of `file_time_type`.
const FILE_EPOCH: i64 = 6_437_664_000;

const FUNCTIONS: Table = &[
    on_linux64("6statusE{a_path}", sig!(fn(Ptr) -> Long), |c| give_status(c, "status", Links::Follow)),
    on_linux64("14symlink_statusE{a_path}", sig!(fn(Ptr) -> Long), |c| give_status(c, "symlink_status", Links::Keep)),
    on_linux64("9file_sizeE{a_path}", sig!(fn(Ptr) -> Size), |c| on_path(c, "cannot get file size", -1, file_size)),
    on_linux64("15hard_link_countE{a_path}", sig!(fn(Ptr) -> Size), |c| {
        on_path(c, "cannot get link count", -1, |c, path| Ok(status(c, path, Links::Follow)?.links as i64))
    }),
    on_linux64("8is_emptyE{a_path}", sig!(fn(Ptr) -> Bool), |c| {
        on_path(c, "cannot check if file is empty", 0, |c, path| {
            let is_folder = status(c, path, Links::Follow)?.file_type == FileType::Directory;
            Ok(if is_folder { status::entries(c, path)?.is_empty() } else { file_size(c, path)? == 0 })
        })
    }),
    on_linux64("10equivalentE{two_paths}", sig!(fn(Ptr, Ptr) -> Bool), |c| {
        on_paths(c, "cannot check file equivalence", are_equivalent)
    }),
    on_linux64("15last_write_timeE{a_path}", sig!(fn(Ptr) -> Long), |c| {
        on_path(c, "cannot get file time", i64::MIN, |c, path| {
            let (seconds, fraction) = status(c, path, Links::Follow)?.modified;
            let since_1970 = seconds.checked_mul(SECOND).and_then(|whole| whole.checked_add(fraction));
            Ok(since_1970.ok_or(Errno::OVERFLOW)?.wrapping_sub(FILE_EPOCH * SECOND))
        })
    }),
    on_linux64("15last_write_timeE{a_path}{file_time}", sig!(fn(Ptr, Long)), |c| {
        on_path(c, "cannot set file time", 0, set_time)
    }),
    on_linux64("11permissionsE{a_path}NS_5permsENS_12perm_optionsE", sig!(fn(Ptr, Int, Int)), |c| {
        on_path(c, "cannot set permissions", 0, set_permissions)
    }),
    on_linux64("11resize_fileE{a_path}m", sig!(fn(Ptr, Size)), |c| {
        on_path(c, "cannot resize file", 0, |c, path| {
            let size = c.long(1)?;
            checked(c, "truncate", &[Text(path), Long(size)]).map(|_| 0)
        })
    }),
    on_linux64("5spaceE{a_path}", sig!(fn(Ptr, Ptr)), give_space),
    on_linux64("16create_directoryE{a_path}", sig!(fn(Ptr) -> Bool), |c| {
        on_path(c, "cannot create directory", 0, |c, path| tree::create_directory(c, path, tree::ALL_PERMISSIONS))
    }),
    on_linux64("16create_directoryE{two_paths}", sig!(fn(Ptr, Ptr) -> Bool), |c| {
        on_path(c, "cannot create directory", 0, |c, path| {
            let model = path::argument(c, 1)?;
            let permissions = status(c, &model, Links::Follow)?.permissions;
            tree::create_directory(c, path, permissions)
        })
    }),
    on_linux64("18create_directoriesE{a_path}", sig!(fn(Ptr) -> Bool), |c| {
        on_path(c, "cannot create directories", 0, tree::create_directories)
    }),
    on_linux64("16create_hard_linkE{two_paths}", sig!(fn(Ptr, Ptr)), |c| relate(c, "cannot create hard link", "link")),
    on_linux64("14create_symlinkE{two_paths}", sig!(fn(Ptr, Ptr)), |c| relate(c, "cannot create symlink", "symlink")),
    on_linux64("24create_directory_symlinkE{two_paths}", sig!(fn(Ptr, Ptr)), |c| {
        relate(c, "cannot create directory symlink", "symlink")
    }),
    on_linux64("6renameE{two_paths}", sig!(fn(Ptr, Ptr)), |c| relate(c, "cannot rename", "rename")),
    on_linux64("6removeE{a_path}", sig!(fn(Ptr) -> Bool), |c| on_path(c, "cannot remove", 0, tree::remove)),
    on_linux64("10remove_allE{a_path}", sig!(fn(Ptr) -> Size), |c| {
        let path = path::argument(c, 0)?;
        let result = tree::remove_all(c, &path);
        let count = settle(c, result)?;
        c.give(count.unwrap_or(u64::MAX))
    }),
    on_linux64("4copyE{two_paths}NS_12copy_optionsE", sig!(fn(Ptr, Ptr, Short)), |c| {
        let options = copy_options(c)?;
        on_paths(c, "cannot copy", |c, from, to| copy::copy(c, from, to, options, 0).map(|()| true))
    }),
    on_linux64("9copy_fileE{two_paths}NS_12copy_optionsE", sig!(fn(Ptr, Ptr, Short) -> Bool), |c| {
        let options = copy_options(c)?;
        on_paths(c, "cannot copy file", |c, from, to| copy::copy_file(c, from, to, options))
    }),
    on_linux64("12copy_symlinkE{two_paths}", sig!(fn(Ptr, Ptr)), |c| {
        on_paths(c, "cannot copy symlink", |c, from, to| copy::copy_symlink(c, from, to).map(|()| true))
    }),
    on_linux64("12current_pathE{a_path}", sig!(fn(Ptr)), |c| {
        let path = path::argument(c, 0)?;
        let result = checked(c, "chdir", &[Text(&path)]).context("cannot set current path", &[]);
        settle(c, result)?;
        c.give(())
    }),
    on_linux64("12current_pathB5cxx11Ev", sig!(fn(Ptr)), |c| {
        let result = status::current_path(c).context("cannot get current path", &[]);
        give_path(c, result)
    }),
    on_linux64("19temp_directory_pathB5cxx11Ev", sig!(fn(Ptr)), give_temporary_directory),
    on_linux64("8absoluteE{a_path}", sig!(fn(Ptr, Ptr)), |c| convert(c, "cannot make absolute path", status::absolute)),
    on_linux64("9canonicalE{a_path}", sig!(fn(Ptr, Ptr)), |c| {
        convert(c, "cannot make canonical path", status::canonical)
    }),
    on_linux64("12read_symlinkE{a_path}", sig!(fn(Ptr, Ptr)), |c| convert(c, "read_symlink", status::read_link)),
    on_linux64("16weakly_canonicalE{a_path}", sig!(fn(Ptr, Ptr)), |c| {
        let path = path::argument(c, 1)?;
        let result = tree::weakly_canonical(c, &path);
        give_path(c, result)
    }),
    on_linux64("8relativeE{two_paths}", sig!(fn(Ptr, Ptr, Ptr)), |c| give_route(c, lexical::relative)),
    on_linux64("9proximateE{two_paths}", sig!(fn(Ptr, Ptr, Ptr)), |c| give_route(c, lexical::proximate)),
];

/// Adds each operation and its twin.
pub(in crate::cxx) fn declare(library: &mut Library) {
    for declaration in FUNCTIONS.iter().map(|declaration| declaration.calling_back()) {
        let mut twin = declaration;
        twin.signature.parameters = [declaration.signature.parameters, &[Type::Ptr]].concat().leak();
        for name in declaration.names().map(|name| format!("_ZNSt10filesystem{}", expand(name))) {
            library.add(LibraryFunction::new(format!("{}R{WITH_CODE}", name.trim_end_matches('v')), WITH_CODE, twin));
            library.add(LibraryFunction::new(name, "", declaration));
        }
    }
}

fn settle<T>(c: &mut Call<'_>, result: Result<T, Error>) -> Result<Option<T>, Failure> {
    let code = (c.class() == WITH_CODE).then(|| c.pointer(c.parameter_count() - 1)).transpose()?;
    Reporter(code).settle(c, result)
}

/// An operation on the path in the first argument. After an error it returns `otherwise`.
fn on_path<T: Into<i64>>(
    c: &mut Call<'_>,
    context: &'static str,
    otherwise: i64,
    work: impl FnOnce(&mut Call<'_>, &[u8]) -> Result<T, Failure>,
) -> LibraryResult {
    let path = path::argument(c, 0)?;
    let result = work(c, &path).context(context, &[&path]);
    let value = settle(c, result)?;
    c.give(value.map_or(otherwise, T::into))
}

/// An operation on the paths in the first two arguments.
fn on_paths(
    c: &mut Call<'_>,
    context: &'static str,
    work: impl FnOnce(&mut Call<'_>, &[u8], &[u8]) -> Result<bool, Failure>,
) -> LibraryResult {
    let (first, second) = (path::argument(c, 0)?, path::argument(c, 1)?);
    let result = work(c, &first, &second).context(context, &[&first, &second]);
    let value = settle(c, result)?;
    c.give(value.unwrap_or(false))
}

/// An operation that is one function of the C library.
fn relate(c: &mut Call<'_>, context: &'static str, function: &str) -> LibraryResult {
    on_paths(c, context, |c, from, to| link(c, function, from, to).map(|()| true))
}

fn give_path(c: &mut Call<'_>, result: Result<Vec<u8>, Error>) -> LibraryResult {
    let text = settle(c, result)?.unwrap_or_default();
    path::give(c, &text)
}

/// An operation that makes a path of a path.
fn convert(
    c: &mut Call<'_>,
    context: &'static str,
    work: fn(&mut Call<'_>, &[u8]) -> Result<Vec<u8>, Failure>,
) -> LibraryResult {
    let path = path::argument(c, 1)?;
    let result = work(c, &path).context(context, &[&path]);
    give_path(c, result)
}

fn give_route(c: &mut Call<'_>, route: fn(&[u8], &[u8]) -> Vec<u8>) -> LibraryResult {
    let (path, base) = (path::argument(c, 1)?, path::argument(c, 2)?);
    let result = tree::weakly_canonical(c, &path).and_then(|path| Ok(route(&path, &tree::weakly_canonical(c, &base)?)));
    give_path(c, result)
}

fn copy_options(c: &mut Call<'_>) -> Result<Options, Failure> {
    Ok(Options(c.argument(2, llvet_machine::Kind::Int(16))?.bits.low_u64()))
}

/// A `file_status` is a type in its first byte and the permissions in its second half. A missing file sets an error
/// code, but is no reason to throw.
fn give_status(c: &mut Call<'_>, context: &'static str, links: Links) -> LibraryResult {
    const UNKNOWN_PERMISSIONS: i32 = 0xffff;
    let path = path::argument(c, 0)?;
    let result = status(c, &path, links);
    let (file_type, permissions) = match result {
        Ok(found) => (found.file_type, found.permissions),
        Err(Failure::Errno(errno)) if status::is_missing(errno) => (FileType::NotFound, UNKNOWN_PERMISSIONS),
        Err(_) => (FileType::None, UNKNOWN_PERMISSIONS),
    };
    if file_type != FileType::NotFound || c.class() == WITH_CODE {
        settle(c, result.context(context, &[&path]))?;
    }
    c.give(i64::from(permissions) << 32 | i64::from(file_type as u8))
}

fn file_size(c: &mut Call<'_>, path: &[u8]) -> Result<i64, Failure> {
    let found = status(c, path, Links::Follow)?;
    match found.file_type {
        FileType::Regular => Ok(found.size as i64),
        FileType::Directory => Err(Errno::ISDIR.into()),
        _ => Err(Errno::OPNOTSUPP.into()),
    }
}

fn are_equivalent(c: &mut Call<'_>, first: &[u8], second: &[u8]) -> Result<bool, Failure> {
    match (find(c, first, Links::Follow), find(c, second, Links::Follow)) {
        (Ok(Some(a)), Ok(Some(b))) if a.file_type.is_other() && b.file_type.is_other() => Err(Errno::OPNOTSUPP.into()),
        (Ok(Some(a)), Ok(Some(b))) => Ok(a.identity == b.identity),
        (Ok(Some(_)), other) | (other, Ok(Some(_))) => other.map(|_| false),
        (Ok(None) | Err(Failure::Errno(_)), Ok(None) | Err(Failure::Errno(_))) => Err(Errno::NOENT.into()),
        (Err(Failure::Errno(_)) | Ok(_), Err(failure)) | (Err(failure), _) => Err(failure),
    }
}

fn set_time(c: &mut Call<'_>, path: &[u8]) -> Result<bool, Failure> {
    /// `UTIME_OMIT`, which keeps the time of access.
    const OMIT: i64 = (1 << 30) - 2;
    let time = c.long(1)?.wrapping_add(FILE_EPOCH * SECOND);
    with_block(c, 4 * WORD, |c, times| {
        let fields = [(WORD, 8, OMIT), (2 * WORD, 8, time.div_euclid(SECOND)), (3 * WORD, 8, time.rem_euclid(SECOND))];
        c.write_record(times, 4 * WORD, &fields)?;
        checked(c, "utimensat", &[Int(WORKING_DIRECTORY), Text(path), Address(times), Int(0)]).map(|_| true)
    })
}

fn set_permissions(c: &mut Call<'_>, path: &[u8]) -> Result<bool, Failure> {
    const REPLACE: i32 = 1;
    const ADD: i32 = 2;
    const REMOVE: i32 = 4;
    const KEEP_LINK: i32 = 8;
    let (asked, options) = (c.int(1)? & 0o7777, c.int(2)?);
    let action = options & (REPLACE | ADD | REMOVE);
    if action.count_ones() != 1 {
        return Err(Errno::INVAL.into());
    }
    let found = status(c, path, if options & KEEP_LINK == 0 { Links::Follow } else { Links::Keep })?;
    let permissions = match action {
        ADD => found.permissions | asked,
        REMOVE => found.permissions & !asked,
        _ => asked,
    };
    let flags = if found.file_type == FileType::Link { NO_FOLLOW } else { 0 };
    checked(c, "fchmodat", &[Int(WORKING_DIRECTORY), Text(path), Int(permissions), Int(flags)]).map(|_| true)
}

/// Returns the capacity, the free bytes and the available bytes.
fn give_space(c: &mut Call<'_>) -> LibraryResult {
    let (space, path) = (c.pointer(0)?, path::argument(c, 1)?);
    let result = with_block(c, 112, |c, record| {
        checked(c, "statvfs", &[Text(&path), Address(record)])?;
        let mut field = |index| c.load_size(record.offset(index * WORD));
        let unit = field(1)?;
        Ok([field(2)?, field(3)?, field(4)?].map(|blocks| blocks.wrapping_mul(unit)))
    });
    let sizes = settle(c, result.context("cannot get free space", &[&path]))?.unwrap_or([u64::MAX; 3]);
    (0..).zip(sizes).try_for_each(|(index, size)| c.store_size(space.offset(index * WORD), size))?;
    c.give(())
}

fn give_temporary_directory(c: &mut Call<'_>) -> LibraryResult {
    let mut variables = ["TMPDIR", "TMP", "TEMP", "TEMPDIR"].into_iter();
    let named = variables.find_map(|name| environment_text(c, name).transpose()).transpose()?;
    let path = named.unwrap_or_else(|| b"/tmp".to_vec());
    let result = status(c, &path, Links::Follow).and_then(|found| match found.file_type {
        FileType::Directory => Ok(path),
        _ => Err(Errno::NOTDIR.into()),
    });
    give_path(c, result.context("temp_directory_path", &[]))
}
