//! What lies around llvet: the outside tools that it uses, and the means to end a process that uses it.
//!
//! ```
//! let clang = llvet::system::tools().find(|tool| tool.name == "clang").unwrap();
//! assert!(clang.path.is_some() || clang.how_to_install.contains("clang"));
//! assert_eq!(llvet::system::overrun(), None);
//! ```

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use llvet_process::{cancel, tool};
use llvet_report::Limit;

/// Each outside tool, and what it enables.
const TOOLS: [(&str, &str); 10] = [
    ("clang", "running C files, and `llvet cc`"),
    ("clang++", "running C++ files, and `llvet c++`"),
    ("rustc", "running Rust files"),
    ("cargo", "running Cargo packages with --cargo"),
    ("llvm-dis", "reading the bitcode of a release after LLVM 22"),
    ("opt", "testing the optimiser with `diff`, `fuzz` and `reduce`"),
    ("llc", "testing code generation, and compiling LangF to native code"),
    ("cc", "linking what `llc` makes"),
    ("csmith", "`fuzz --csmith`"),
    ("z3", "a second solver for `refine`"),
];

/// An outside program that some of llvet needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// Its name, without a version.
    pub name: &'static str,
    /// What it enables.
    pub purpose: &'static str,
    /// The newest one on PATH.
    pub path: Option<PathBuf>,
    /// What that answers to `--version`, if it does.
    pub version: Option<String>,
    /// Advice for a user who lacks it.
    pub how_to_install: String,
}

/// Looks for each tool in turn, and asks it for its version, as `llvet doctor` does.
pub fn tools() -> impl Iterator<Item = Tool> {
    TOOLS.into_iter().map(|(name, purpose)| {
        let path = tool::find(name, purpose).ok();
        let version = path.as_deref().and_then(tool::version);
        Tool { name, purpose, path, version, how_to_install: tool::how_to_install(name) }
    })
}

/// The flag for a signal handler to set when the process is to end.
///
/// llvet then stops each outside tool that it has started, and starts no other. What needed one fails as
/// [`Category::Interrupted`](crate::Category::Interrupted).
pub fn cancel_flag() -> Arc<AtomicBool> {
    cancel::flag()
}

/// Whether llvet has no child process and no temporary folder. Once [`cancel_flag`] is set, that stays true.
pub fn is_clean() -> bool {
    cancel::is_clean()
}

/// A limit that a run has passed without noticing, because it is waiting or in one long operation.
///
/// It prints as the message of a run that does notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun(Limit);

impl Overrun {
    /// The host gives no more memory.
    pub const HOST_MEMORY: Self = Self(Limit::HostMemory);

    /// This timeout has passed.
    pub fn time(timeout: Duration) -> Self {
        Self(Limit::Time(timeout))
    }
}

impl fmt::Display for Overrun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// Whether the runs under way have grown so far past their limits on memory that the process had better end.
///
/// It is for another thread to ask every so often.
pub fn overrun() -> Option<Overrun> {
    llvet_run::gauge::overrun().map(Overrun)
}
