//! Output files, written whole or not at all. `-` is standard output.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::Failure;

/// Writes what `produce` writes to `path`. If anything fails, a file already there is left as it was.
pub fn write(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    if path == Path::new("-") {
        return stream(io::stdout().lock(), produce)
            .map_err(|error| Failure::system("cannot write the output", &error));
    }
    replace(path, produce).map_err(|error| Failure::system(&format!("cannot write {}", path.display()), &error))
}

/// Writes a line of a command's results to standard output.
pub fn line(text: &str) -> Result<(), Failure> {
    super::progress::clear();
    write(Path::new("-"), |out| writeln!(out, "{text}"))
}

fn stream(out: impl Write, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    produce(&mut out)?;
    out.flush()
}

fn replace(path: &Path, produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Renaming over a device or a pipe would remove it, and /dev/stdout may lead to a file that the shell holds open.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file() || path.starts_with("/dev")) {
        return stream(File::options().append(true).open(path)?, produce);
    }
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A symbolic link stays a link: its target is what gets replaced.
    let target = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new()
        .prefix(".llvet-")
        .make_in(folder, |name| File::options().write(true).create_new(true).open(name))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    stream(draft.as_file(), produce)?;
    draft.persist(&target).map(drop).map_err(|failed| failed.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_halfway_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.ll");
        write(&path, |out| out.write_all(b"old")).unwrap();
        let failed = write(&path, |out| {
            out.write_all(&[b'x'; 1 << 17])?;
            Err(io::Error::other("disk full"))
        });
        assert!(matches!(failed, Err(Failure::System(_))));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_and_its_target_s_mode_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (target, link) = (folder.path().join("target"), folder.path().join("link"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &link).unwrap();
        write(&link, |out| out.write_all(b"new")).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
