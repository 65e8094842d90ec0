//! Reading, compiling, parsing and linking files, as the command does.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use llvet_builder::internal::{Validity, from_ir};
use llvet_diagnostic::{Failure, Reporter, Sources};
use llvet_input::Compilation;
use llvet_process::tool;

use crate::api::watcher::{Watcher, error_of, usage};
use crate::{Diagnostic, Event, Input, Module};

/// Makes modules of files, as the command does. Their faults name and quote those files.
///
/// It reads text and bitcode, and mends what saving or pasting did to text. By its extension, a file may also be C,
/// C++, Rust or LangF, and the first three go through the newest compiler on PATH. The path `-` is standard input.
///
/// ```
/// use llvet::{Input, Loader};
///
/// let main = Input::new("main.ll", "declare i32 @f()\ndefine i32 @main() { %r = call i32 @f() ret i32 %r }");
/// let other = Input::new("f.ll", "define i32 @f() { ret i32 7 }");
/// assert!(Loader::new().link([main, other])?.to_string().contains("ret i32 7"));
///
/// let error = Loader::new().load(["no-such-file.ll"]).unwrap_err();
/// assert_eq!((error.rule(), error.file()), ("unreadable", Some("no-such-file.ll")));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    pub(crate) compilation: Compilation,
    pub(crate) watcher: Watcher,
    pub(super) command: Option<PathBuf>,
    entry: Option<String>,
}

impl Loader {
    /// The levels that [`opt_level`](Self::opt_level) takes.
    pub const OPT_LEVELS: &[&str] = &["0", "1", "2", "3", "s", "z"];

    /// A loader that compiles without optimisation, and with the debug info that reports need.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the compilers' optimisation level, as it follows `-O`.
    pub fn opt_level(mut self, level: &str) -> Result<Self, Diagnostic> {
        if !Self::OPT_LEVELS.contains(&level) {
            return Err(usage(format!("there is no level `{level}`: expected {}", Self::OPT_LEVELS.join(", "))));
        }
        self.compilation.level = Some(level.to_owned());
        Ok(self)
    }

    /// Gives Rust full debug info in place of line tables. C and C++ always get it.
    pub fn full_debug_info(mut self, is_on: bool) -> Self {
        self.compilation.full_debug_info = is_on;
        self
    }

    /// Adds flags for clang, split as a shell would.
    pub fn cflags(mut self, flags: &str) -> Result<Self, Diagnostic> {
        self.compilation.clang_flags.extend(tool::split_all(&[flags]).map_err(error_of)?);
        Ok(self)
    }

    /// Adds a folder in which C and C++ look for headers, as `-I` does.
    pub fn include(mut self, folder: &str) -> Self {
        self.compilation.clang_flags.extend(["-I", folder].map(String::from));
        self
    }

    /// Defines a macro for C and C++, as `-D` does: `NAME` or `NAME=VALUE`.
    pub fn define(mut self, definition: &str) -> Self {
        self.compilation.clang_flags.extend(["-D", definition].map(String::from));
        self
    }

    /// Adds flags for rustc, split as a shell would.
    pub fn rustflags(mut self, flags: &str) -> Result<Self, Diagnostic> {
        self.compilation.rust_flags.extend(tool::split_all(&[flags]).map_err(error_of)?);
        Ok(self)
    }

    /// Names the function that the program starts at, so that archives give just the members that it needs.
    ///
    /// Without this, they give what `main` and the other inputs need, or all their members if there is no other input.
    pub fn entry(mut self, function: &str) -> Self {
        self.entry = Some(function.to_owned());
        self
    }

    /// Tells `watcher` of each error, warning and repair, and of what a compiler says.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Reads or compiles each file, and then [links](Self::link) them.
    pub fn load(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Module, Diagnostic> {
        self.link(paths.into_iter().map(|path| self.read_or_compile(path)).collect::<Result<Vec<_>, _>>()?)
    }

    /// Reads a file as IR, whatever its name. This starts no compiler.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Input, Diagnostic> {
        self.input(|reporter| llvet_input::read(path.as_ref(), reporter))
    }

    /// Reads a file, or compiles it if its extension is that of a source language.
    pub fn read_or_compile(&self, path: impl AsRef<Path>) -> Result<Input, Diagnostic> {
        self.input(|reporter| llvet_input::read_or_compile(path.as_ref(), &self.compilation, reporter))
    }

    /// Parses an input, and does not verify it.
    pub fn parse(&self, input: Input) -> Result<Module, Diagnostic> {
        self.watcher.work(input.sources, |reporter| {
            let module = llvet_input::parse(input.inner, reporter)?.module;
            Ok(from_ir(module, reporter.sources.clone(), Validity::Unknown))
        })
    }

    /// Parses and verifies each input, and links them into one module.
    pub fn link(&self, inputs: impl IntoIterator<Item = Input>) -> Result<Module, Diagnostic> {
        let (mut sources, mut all) = (Sources::default(), Vec::new());
        for input in Input::with_distinct_names(inputs) {
            sources.absorb(&input.sources);
            all.push(input.inner);
        }
        if all.is_empty() {
            return Err(usage("there is no input"));
        }
        self.watcher.work(sources, |reporter| {
            let module = llvet_input::load_program(all, self.entry.as_deref(), reporter)?;
            Ok(from_ir(module, reporter.sources.clone(), Validity::Verified))
        })
    }

    pub(super) fn input(
        &self,
        read: impl FnOnce(&mut Reporter) -> Result<llvet_input::Input, Failure>,
    ) -> Result<Input, Diagnostic> {
        self.watcher.work(Sources::default(), |reporter| {
            let inner = read(reporter)?;
            Ok(Input { inner, sources: reporter.sources.clone() })
        })
    }
}
