//! Outputs. Each is claimed before the work, and written whole or not at all. `-` is standard output.
//!
//! A claim fails if the file cannot be written, or if writing it would lose something: an input, another output, or a
//! file that llvet did not write. The claim also fixes where the output goes, so a link that appears later leads it nowhere.

mod file;
mod kind;
mod own_ir;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Failure;

pub use file::{lock_drafts, probe};
pub use kind::Kind;
pub use own_ir::{GENERATED, SAVED};

/// The files that a command reads, and those that it has claimed so far. No path in them has a link.
pub struct Outputs {
    inputs: HashSet<PathBuf>,
    claimed: HashSet<PathBuf>,
}

impl Outputs {
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().flat_map(fs::canonicalize).collect(), claimed: HashSet::new() }
    }

    /// Makes sure that `path` can take an output of this kind.
    pub fn claim(&mut self, path: &Path, kind: Kind) -> Result<Output, Failure> {
        let is_ir = matches!(kind, Kind::Ir | Kind::RewrittenIr);
        let output = |destination| Output { path: path.to_owned(), kind, is_stamped: is_ir, destination };
        if path == Path::new("-") {
            return Ok(output(Destination::Stdout));
        }
        let Some(target) = file::resolve(path).map_err(Failure::cannot("write", path))? else {
            let stream = File::options().append(true).open(path).map_err(Failure::cannot("write", path))?;
            if self.is_read(&stream) {
                return Err(Failure::usage(format!("the output {} would be added to an input", path.display())));
            }
            return Ok(output(Destination::Stream(stream)));
        };
        let is_input = self.inputs.contains(&target);
        if is_input && kind != Kind::RewrittenIr {
            return Err(Failure::usage(format!("the output would replace the input {}", path.display())));
        }
        if !self.claimed.insert(target.clone()) {
            return Err(Failure::usage(format!("two outputs would be written to {}", path.display())));
        }
        let old = Version::of(&target);
        require_replaceable(path, &target, if is_input { Kind::InputIr } else { kind })?;
        probe(file::folder_of(&target)).map_err(Failure::cannot("write", path))?;
        // Somebody's source stays theirs when it is rewritten in place.
        let is_stamped = is_ir && (!is_input || kind.may_replace(&target).unwrap_or(false));
        Ok(Output { is_stamped, ..output(Destination::File { target, old }) })
    }

    /// Whether an open file is a regular one that is also an input, or standard input.
    fn is_read(&self, stream: &File) -> bool {
        let identity =
            |it: io::Result<fs::Metadata>| it.ok().filter(fs::Metadata::is_file).map(|it| (it.dev(), it.ino()));
        let mut inputs = self.inputs.iter().map(PathBuf::as_path).chain([Path::new("/dev/stdin")]);
        identity(stream.metadata()).is_some_and(|own| inputs.any(|input| identity(fs::metadata(input)) == Some(own)))
    }

    /// Whether llvet may pick the name `path` itself: nothing is there, or only an earlier output. A link never is one.
    pub fn is_free(&self, path: &Path, kind: Kind) -> bool {
        let is_taken = |real: PathBuf| self.inputs.contains(&real) || self.claimed.contains(&real);
        let is_earlier_output = |old: fs::Metadata| old.is_file() && kind.may_replace(path).unwrap_or(false);
        !file::in_real_folder(path).is_ok_and(is_taken) && fs::symlink_metadata(path).map_or(true, is_earlier_output)
    }
}

fn require_replaceable(path: &Path, target: &Path, kind: Kind) -> Result<(), Failure> {
    let Some(old) = fs::symlink_metadata(target).ok().filter(fs::Metadata::is_file) else { return Ok(()) };
    if old.permissions().readonly() {
        return Err(Failure::cannot("write", path)(io::Error::other("the file is read-only")));
    }
    if kind.may_replace(target).map_err(Failure::cannot("read", path))? {
        return Ok(());
    }
    let (path, kind) = (path.display(), kind.description());
    Err(Failure::usage(format!(
        "the output would replace {path}, which is not {kind}: name another file, or remove it"
    )))
}

/// A place that has been claimed.
pub struct Output {
    /// As the user gave it.
    path: PathBuf,
    kind: Kind,
    /// Whether it gets the stamp of IR that llvet wrote.
    is_stamped: bool,
    destination: Destination,
}

enum Destination {
    Stdout,
    /// A device or a pipe, or a file that llvet was handed open.
    Stream(File),
    File {
        target: PathBuf,
        /// What was there when it was claimed.
        old: Option<Version>,
    },
}

/// Tells whether a file has changed.
#[derive(PartialEq)]
struct Version {
    length: u64,
    modified: SystemTime,
}

impl Version {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::symlink_metadata(path).ok()?;
        Some(Self { length: metadata.len(), modified: metadata.modified().ok()? })
    }
}

impl Output {
    /// Writes what `produce` writes. If anything fails, a file already there is left as it was.
    pub fn write(&self, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let cannot_write = Failure::cannot("write", &self.path);
        let (target, old) = match &self.destination {
            Destination::Stdout => return print(self.stamping(io::stdout(), produce)),
            Destination::Stream(file) => return stream(file, self.stamping(file, produce)).map_err(cannot_write),
            Destination::File { target, old } => (target, old),
        };
        // The program under test may have changed the folder. It has ended, so what is checked here stays true.
        if file::in_real_folder(target).is_ok_and(|now| now != *target) {
            return Err(cannot_write(io::Error::other("a link has taken the place of its folder")));
        }
        if Version::of(target) != *old {
            require_replaceable(&self.path, target, self.kind)?;
        }
        let fill = |draft: &File| {
            stream(draft, self.stamping(draft, produce))?;
            if self.kind == Kind::Executable { file::make_executable(draft) } else { Ok(()) }
        };
        file::replace(target, fill).map_err(cannot_write)
    }

    /// The folder of its file, unless it is a stream.
    pub fn folder(&self) -> Option<&Path> {
        if let Destination::File { target, .. } = &self.destination { target.parent() } else { None }
    }

    /// Waits until no other process is updating the file, and gives a lock that keeps them out, with the file's text.
    /// The lock is on the folder, since writing puts another file in this one's place. A stream gives nothing.
    pub fn lock_and_read(&self) -> Result<Option<(File, String)>, Failure> {
        let Destination::File { target, .. } = &self.destination else { return Ok(None) };
        let read = || {
            let folder = File::open(file::folder_of(target))?;
            folder.lock()?;
            let text = if target.exists() { fs::read_to_string(target)? } else { String::new() };
            Ok(Some((folder, text)))
        };
        read().map_err(Failure::cannot("add to", &self.path))
    }

    /// The failure for a file whose contents cannot be kept.
    pub fn cannot_add_to(&self, why: &str) -> Failure {
        Failure::cannot("add to", &self.path)(io::Error::other(why))
    }

    /// `produce`, and then the stamp for `file` if this output gets one. A stream may lead to a file that a later `-o` names.
    fn stamping(
        &self,
        file: impl AsFd,
        produce: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> impl FnOnce(&mut dyn Write) -> io::Result<()> {
        let is_stamped = self.is_stamped;
        move |out| {
            if !is_stamped {
                return produce(out);
            }
            let mut stamper = own_ir::Stamper::new(out);
            produce(&mut stamper).map(|()| stamper.stamp(file))
        }
    }
}

/// Writes what `produce` writes to standard output.
pub fn print(produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    stream(io::stdout().lock(), produce).map_err(|error| Failure::system("cannot write the output", &error))
}

/// Writes a line of a command's results to standard output.
pub fn line(text: &str) -> Result<(), Failure> {
    super::progress::clear();
    print(|out| writeln!(out, "{text}"))
}

fn stream(out: impl Write, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    produce(&mut out)?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: &Path, text: &str) {
        Outputs::new([]).claim(path, Kind::Ir).unwrap().write(|out| out.write_all(text.as_bytes())).unwrap();
    }

    #[test]
    fn a_failure_halfway_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.ll");
        write(&path, SAVED);
        let failed = Outputs::new([]).claim(&path, Kind::Ir).unwrap().write(|out| {
            out.write_all(&[b'x'; 1 << 17])?;
            Err(io::Error::other("disk full"))
        });
        assert!(matches!(failed, Err(Failure::System(_))));
        assert_eq!(fs::read(&path).unwrap(), SAVED.as_bytes());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_its_target_s_mode_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (target, link) = (folder.path().join("target.ll"), folder.path().join("link"));
        write(&target, SAVED);
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &link).unwrap();
        write(&link, "new");
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
