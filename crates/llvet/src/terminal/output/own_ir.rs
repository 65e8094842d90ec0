//! Tells IR that llvet wrote from IR that somebody else did.
//!
//! The text cannot say: people write what llvet prints too, format their sources, and edit what it made. So each file gets
//! a stamp, an extended attribute with the digest of its contents. Only where a file system keeps none does the text decide.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use llvet::{Module, Release};
use rustix::fs::{XattrFlags, fgetxattr, fsetxattr};
use rustix::io::Errno;
use sha2::{Digest, Sha256};

const STAMP: &str = "user.llvet";
/// How the output of `gen` starts, and what follows its seed.
pub const GENERATED: [&str; 2] = ["; Seed ", " for LLVM "];
/// The last line of what `--save-ir` writes. As the last, it moves no other.
pub const SAVED: &str = "; Saved by llvet.\n";

/// A writer that can stamp a file with what went through it.
pub(super) struct Stamper<'a> {
    out: &'a mut dyn Write,
    digest: Sha256,
}

impl<'a> Stamper<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, digest: Sha256::new() }
    }

    /// Not every file can take a stamp, and a pipe cannot.
    pub fn stamp(self, file: impl AsFd) {
        let _ = fsetxattr(file, STAMP, &self.digest.finalize(), XattrFlags::empty());
    }
}

impl Write for Stamper<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&count| self.digest.update(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Whether llvet wrote `file`, which has these contents.
pub(super) fn is_own(file: &File, contents: &[u8]) -> bool {
    let mut stamp = [0; 32];
    match fgetxattr(file, STAMP, &mut stamp[..]) {
        Err(Errno::NOTSUP) => str::from_utf8(contents).is_ok_and(looks_own),
        found => found.is_ok() && stamp[..] == Sha256::digest(contents)[..],
    }
}

/// Whether the text has one of those marks, or is just what llvet prints for its module.
fn looks_own(text: &str) -> bool {
    let after_seed = text.strip_prefix(GENERATED[0]).map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    after_seed.is_some_and(|rest| rest.starts_with(GENERATED[1]))
        || text.ends_with(SAVED)
        || read(text).is_some_and(|it| is_printed(text, &it))
}

fn read(text: &str) -> Option<Module> {
    Module::parse(text).ok().filter(|module| module.verify().is_ok())
}

fn is_printed(text: &str, module: &Module) -> bool {
    let for_releases = Release::all().rev().filter_map(|release| module.print_for(release).ok());
    [module.to_string()].into_iter().chain(for_releases).any(|printed| full_lines(&printed).eq(full_lines(text)))
}

fn full_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use llvet::generate::Generator;

    use super::*;

    #[test]
    fn what_is_printed_for_any_release_is_own_until_it_is_edited() {
        for release in (14..=22).filter_map(Release::new) {
            let generator = Generator::new().release(Release::new(14).unwrap());
            let module = generator.generate(release.major().into()).unwrap().module;
            let text = module.print_for(release).unwrap();
            assert!(looks_own(&text), "{release}");
            assert!(!looks_own(&format!("{text}; a note\n")), "{release}");
        }
    }
}
