//! Tells IR that llvet wrote from IR that somebody else did.

use std::fs::File;
use std::os::fd::AsFd;

use llvet_ir::{FileId, Module, Release};
use rustix::fs::{XattrFlags, fgetxattr, fsetxattr};
use rustix::io::Errno;

/// The extended attribute of the IR files that llvet writes. People write what llvet prints too, and format their sources.
const STAMP: &str = "user.llvet";
/// How the output of `gen` starts, and what follows its seed.
pub const GENERATED: [&str; 2] = ["; Seed ", " for LLVM "];
/// The last line of what `--save-ir` writes. As the last, it moves no other.
pub const SAVED: &str = "; Saved by llvet.\n";

/// Not every file can take a stamp. [`may_be_stamped`] allows for that.
pub(super) fn stamp(file: impl AsFd) {
    let _ = fsetxattr(file, STAMP, &[], XattrFlags::empty());
}

/// Whether it has the stamp, or is on a file system that keeps none.
pub(super) fn may_be_stamped(file: &File) -> bool {
    fgetxattr(file, STAMP, &mut [0; 0][..]) != Err(Errno::NODATA)
}

/// Whether the text has one of those marks, or is stamped and still just what llvet prints for its module.
pub(super) fn is_own(text: &str, is_stamped: bool) -> bool {
    let after_seed = text.strip_prefix(GENERATED[0]).map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    after_seed.is_some_and(|rest| rest.starts_with(GENERATED[1]))
        || text.ends_with(SAVED)
        || is_stamped && read(text).is_some_and(|it| is_printed(text, &it))
}

fn read(text: &str) -> Option<Module> {
    let module = llvet_ir::parse(text, FileId(0)).ok()?;
    llvet_ir::verify::verify(&module).iter().all(|finding| !finding.is_error()).then_some(module)
}

fn is_printed(text: &str, module: &Module) -> bool {
    let releases = (Release::OLDEST.major()..=Release::NEWEST.major()).rev().filter_map(Release::new);
    let for_releases = releases.filter_map(|release| llvet_ir::print_for(module, release).ok());
    [llvet_ir::print(module)].into_iter().chain(for_releases).any(|printed| full_lines(&printed).eq(full_lines(text)))
}

fn full_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use llvet_generate::{Config, generate};

    use super::*;

    #[test]
    fn what_is_printed_for_any_release_is_own_until_it_is_edited() {
        for release in (14..=22).filter_map(Release::new) {
            let module = generate(release.major().into(), &Config { release: 14, ..Config::default() }).module;
            let text = llvet_ir::print_for(&module, release).unwrap();
            assert!(is_own(&text, true) && !is_own(&text, false), "{release}");
            assert!(!is_own(&format!("{text}; a note\n"), true), "{release}");
        }
    }
}
