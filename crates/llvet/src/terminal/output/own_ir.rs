//! Tells IR that llvet wrote from IR that somebody else did.

use llvet_ir::{FileId, Module, Release};

/// How the output of `gen` starts.
pub const GENERATED: &str = "; Seed ";
/// The last line of what `--save-ir` writes. As the last, it moves no other.
pub const SAVED: &str = "; Saved by llvet.\n";

/// Whether the text has one of those marks, or is just what llvet prints for its module.
pub(super) fn is_own(text: &str) -> bool {
    text.starts_with(GENERATED) || text.ends_with(SAVED) || read(text).is_some_and(|it| is_printed(text, &it))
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
            assert!(is_own(&text), "{release}");
            assert!(!is_own(&format!("{text}; a note\n")), "{release}");
        }
    }
}
