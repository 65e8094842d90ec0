//! The flags that make rustc write the IR that llvet runs.

use crate::Compilation;

/// What rustc's environment needs along with flags that are [before passes](RustFlags::is_before_passes).
///
/// No stable flag turns off the passes on MIR, and those delete and fold faulty accesses before LLVM sees them.
pub const RUSTC_VARIABLES: [(&str, &str); 1] = [("RUSTC_BOOTSTRAP", "1")];

/// rustc writes `noalias`, `noundef`, ranges and lifetimes only above level 0. No pass then runs, on MIR or on IR.
/// Shared generics would be the standard library's optimised copies, for whichever types it happens to use.
const BEFORE_PASSES: [&str; 4] =
    ["-Copt-level=1", "-Cno-prepopulate-passes", "-Zmir-opt-level=0", "-Zshare-generics=no"];

/// One object of bitcode for each crate, with its debug info inside, and the standard library as `.rlib` files.
const AS_BITCODE: [&str; 7] = [
    "-Clinker-plugin-lto",
    "-Cembed-bitcode=yes",
    "-Clto=off",
    "-Ccodegen-units=1",
    "-Csplit-debuginfo=off",
    "-Cstrip=none",
    "-Cprefer-dynamic=no",
];

/// The flags for each crate of the program. Of two that set one option, rustc takes the later.
pub struct RustFlags<'a> {
    how: &'a Compilation,
}

impl<'a> RustFlags<'a> {
    /// Makes rustc keep its objects, and link nothing. `--print=link-args` then tells what it would have linked.
    pub const WITHOUT_LINKER: [&'static str; 2] = ["-Clinker=true", "-Csave-temps"];

    /// The flags that `how` asks for.
    pub fn new(how: &'a Compilation) -> Self {
        Self { how }
    }

    /// Whether they give the front end's own IR, since nobody asked llvet for an optimiser.
    pub fn is_before_passes(&self) -> bool {
        let mut levels = self.how.rust_flags.iter().filter_map(|flag| match flag.as_str() {
            "-O" => Some("3"),
            _ => flag.split_once("opt-level=").filter(|(start, _)| !start.ends_with("mir-")).map(|(_, level)| level),
        });
        levels.next_back().unwrap_or(self.how.level()) == "0"
    }

    /// Whether the user gave a flag that starts so.
    pub(super) fn has(&self, start: &str) -> bool {
        self.how.rust_flags.iter().any(|flag| flag.starts_with(start))
    }

    pub(super) fn debug_info(&self) -> &'static str {
        if self.how.full_debug_info { "full" } else { "line-tables-only" }
    }

    /// The debug info, the level, and the user's own flags.
    pub(super) fn as_asked(&self) -> Vec<String> {
        let ours = [format!("-Cdebuginfo={}", self.debug_info()), format!("-Copt-level={}", self.how.level())];
        [&ours[..], &self.how.rust_flags].concat()
    }

    /// All of them. The user's may change the debug info and the level, but not the form of the output.
    pub fn words(&self) -> Vec<String> {
        let mut words = self.as_asked();
        if self.is_before_passes() {
            words.extend(BEFORE_PASSES.map(String::from));
        }
        words.extend(AS_BITCODE.map(String::from));
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_level_above_zero_brings_passes() {
        let is_before_passes = |level: Option<&str>, flags: &[&str]| {
            let rust_flags = flags.iter().map(|&flag| flag.to_owned()).collect();
            let how = Compilation { level: level.map(String::from), rust_flags, ..Compilation::default() };
            RustFlags::new(&how).is_before_passes()
        };
        assert!(is_before_passes(None, &[]));
        assert!(is_before_passes(Some("0"), &["-Zmir-opt-level=2"]));
        assert!(is_before_passes(Some("2"), &["-C", "opt-level=0"]));
        assert!(!is_before_passes(Some("s"), &[]));
        assert!(!is_before_passes(None, &["-O"]));
        assert!(!is_before_passes(None, &["-Copt-level=0", "-Copt-level=2"]));
    }
}
