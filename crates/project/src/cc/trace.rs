//! The inputs that the linker says it took.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use llvet_input::image::is_runtime;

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

    /// What the user calls a file.
    pub fn name_of<'a>(&'a self, path: &'a Path) -> &'a Path {
        self.sources.get(path).map_or(path, PathBuf::as_path)
    }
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
