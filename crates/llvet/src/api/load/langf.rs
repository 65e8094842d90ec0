//! The compiler for LangF's CFG language. To run such a program, give its `.cfg` file to a [`Loader`](crate::Loader).

use std::ops::ControlFlow;
use std::path::Path;

use llvet_diagnostic::Sources;
use llvet_langf::{Mode, Toolchain};

use crate::api::watcher::Watcher;
use crate::{Diagnostic, Event, Release};

/// What a [`Compiler`] makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Product {
    /// The text of LLVM IR.
    Ir,
    /// x86-64 assembly. It needs `llc`.
    Assembly,
    /// An executable, with the runtime. It needs `llc` and `cc`.
    Executable,
}

/// Does what `llvet langf` does.
///
/// ```no_run
/// use llvet::langf::{Compiler, Product};
///
/// let assembly = Compiler::new().llc("llc-22 -O1").compile("sort.cfg", Product::Assembly)?;
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Compiler {
    toolchain: Toolchain,
    watcher: Watcher,
}

impl Compiler {
    /// A compiler that uses the newest `llc` and `cc` on PATH, with `-O2`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes the IR for this release of LLVM, whose `llc` is then the default.
    pub fn release(mut self, release: Release) -> Self {
        self.toolchain.release = Some(release.major());
        self
    }

    /// Sets the code generator with its options, split as a shell would.
    pub fn llc(mut self, command: &str) -> Self {
        self.toolchain.llc = Some(command.to_owned());
        self
    }

    /// The same for the C compiler, which builds the runtime and links.
    pub fn cc(mut self, command: &str) -> Self {
        self.toolchain.cc = Some(command.to_owned());
        self
    }

    /// Tells `watcher` of each error, and of what those tools say.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Compiles the program in a file, and gives the contents of the product.
    pub fn compile(&self, path: impl AsRef<Path>, product: Product) -> Result<Vec<u8>, Diagnostic> {
        self.watcher.work(Sources::default(), |reporter| {
            let module = llvet_input::translate_langf(path.as_ref(), Mode::Native, reporter)?;
            let release = self.toolchain.release.and_then(llvet_ir::Release::new).unwrap_or_default();
            let text = llvet_ir::print_for(&module, release).map_err(|error| reporter.refuse_ir(error))?;
            match product {
                Product::Ir => Ok(text.into_bytes()),
                Product::Assembly => self.toolchain.assembly(&text, reporter),
                Product::Executable => self.toolchain.executable(&text, reporter),
            }
        })
    }
}
