//! The inputs that the linker says it took.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use llvet_input::image::is_runtime;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind};

/// Makes the linker list its inputs. GNU ld lists the members of archives only if it is asked twice.
pub(super) const TRACE_FLAG: &str = "-Wl,--trace,--trace";

#[derive(Default)]
pub(super) struct Trace {
    /// Each file, with the members that were taken if it is an archive.
    files: BTreeMap<PathBuf, BTreeSet<Vec<u8>>>,
    /// The source of each temporary object.
    sources: BTreeMap<PathBuf, PathBuf>,
}

impl Trace {
    pub fn note_source(&mut self, object: &Path, source: &Path) {
        self.sources.insert(object.to_owned(), source.to_owned());
    }

    /// Takes the trace out of the linker's output, and gives the rest.
    pub fn read(&mut self, output: &[u8]) -> Vec<u8> {
        let mut rest = Vec::new();
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            match traced_input(line.strip_suffix(b"\n").unwrap_or(line)) {
                Some((file, member)) => self.files.entry(file.to_owned()).or_default().extend(member.map(Vec::from)),
                None => rest.extend(line),
            }
        }
        rest
    }

    /// The files that may be shared libraries.
    pub fn shared_libraries(&self) -> Vec<PathBuf> {
        let is_static = |path: &Path| path.extension().is_some_and(|extension| extension == "o" || extension == "a");
        self.files().filter(|(path, _)| !is_static(path)).map(|(path, _)| path.to_owned()).collect()
    }

    /// Each file that is not the system's, with the members that were taken if it is an archive.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &BTreeSet<Vec<u8>>)> {
        self.files.iter().filter(|(path, _)| !is_runtime(path)).map(|(path, members)| (path.as_path(), members))
    }

    /// What the user calls each of those files, and the objects that it gave.
    pub fn objects(&self) -> impl Iterator<Item = (&Path, Vec<Vec<u8>>)> {
        self.files().map(|(path, members)| {
            let mut objects = taken_from(path, members);
            objects.retain(|bytes| object::File::parse(&**bytes).is_ok_and(|it| it.kind() == ObjectKind::Relocatable));
            (self.sources.get(path).map_or(path, PathBuf::as_path), objects)
        })
    }
}

/// The contents of these `members` of an archive, or of any other file itself.
fn taken_from(path: &Path, members: &BTreeSet<Vec<u8>>) -> Vec<Vec<u8>> {
    let bytes = fs::read(path).unwrap_or_default();
    let Ok(archive) = ArchiveFile::parse(&*bytes) else { return vec![bytes] };
    let taken = archive.members().flatten().filter(|member| members.contains(member.name()));
    let contents = taken.filter_map(|member| match member.is_thin() {
        true => fs::read(path.with_file_name("").join(OsStr::from_bytes(member.name()))).ok(),
        false => member.data(&*bytes).ok().map(Vec::from),
    });
    contents.collect()
}

/// GNU ld writes a member as `(ARCHIVE)MEMBER`, and the others as `ARCHIVE(MEMBER)`.
fn traced_input(line: &[u8]) -> Option<(&Path, Option<&[u8]>)> {
    let line = line.strip_prefix(b"trace: ").unwrap_or(line);
    let file = |bytes| Some(Path::new(OsStr::from_bytes(bytes))).filter(|path| path.is_file());
    let split_at = |index: usize| match (&line[..index], line[index], &line[index + 1..]) {
        ([b'(', archive @ ..], b')', member) | (archive, b'(', [member @ .., b')']) => {
            Some((file(archive)?, Some(member)))
        }
        _ => None,
    };
    file(line).map(|path| (path, None)).or_else(|| (0..line.len()).find_map(split_at))
}
