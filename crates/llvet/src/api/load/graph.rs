//! Pictures of functions.

use std::ops::ControlFlow;

use llvet_builder::internal::{ir, sources};
use llvet_diagnostic::{Failure, Severity};
use llvet_ir::dot::{self, Contents, Edges};
use llvet_ir::{Global, verify};

use crate::api::watcher::Watcher;
use crate::{Diagnostic, Event, Module};

/// How many functions are named when the one asked for is not there.
const SUGGESTIONS: usize = 10;

/// Draws control flow or dominator trees as Graphviz DOT, as `llvet graph` does.
///
/// ```
/// let module = llvet::Module::parse("define void @f() {\n  ret void\n}")?;
/// assert!(llvet::Graph::new().function("f").draw(&module)?.starts_with("digraph"));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Graph {
    function: Option<String>,
    dominators: bool,
    labels_only: bool,
    watcher: Watcher,
}

impl Graph {
    /// The control flow of every function that is defined, with its instructions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws only this function.
    pub fn function(mut self, name: &str) -> Self {
        self.function = Some(name.to_owned());
        self
    }

    /// Draws the dominator tree in place of the control flow.
    pub fn dominators(mut self, is_on: bool) -> Self {
        self.dominators = is_on;
        self
    }

    /// Leaves the instructions out of the boxes.
    pub fn labels_only(mut self, is_on: bool) -> Self {
        self.labels_only = is_on;
        self
    }

    /// Tells `watcher` if the module is invalid.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// One graph for each function. A picture helps most when the function is wrong, so the module need not be valid.
    pub fn draw(&self, module: &Module) -> Result<String, Diagnostic> {
        self.watcher.work(sources(module), |reporter| {
            let module = ir(module);
            let functions = choose_functions(module, self.function.as_deref())?;
            if let Some(error) = verify::verify(module).iter().find(|finding| finding.is_error()) {
                let mut warning = reporter.sources.diagnostic(error);
                warning.severity = Severity::Warning;
                let note = "the module is drawn although it is invalid; `llvet verify` lists all its errors";
                reporter.emit(&warning.note(note));
            }
            let edges = if self.dominators { Edges::Dominators } else { Edges::ControlFlow };
            let contents = if self.labels_only { Contents::Label } else { Contents::Instructions };
            let mut text = Vec::new();
            for global in functions {
                dot::write(&mut text, module, global, edges, contents).expect("a vector takes any bytes");
            }
            Ok(String::from_utf8_lossy(&text).into_owned())
        })
    }
}

fn choose_functions(module: &llvet_ir::Module, name: Option<&str>) -> Result<Vec<Global>, Failure> {
    let defined = || module.functions().filter(|(_, function)| !function.is_declaration()).map(|(global, _)| global);
    let name = name.map(|name| name.strip_prefix('@').unwrap_or(name));
    let chosen: Vec<Global> =
        defined().filter(|&global| name.is_none_or(|name| module.global_name(global) == name)).collect();
    if !chosen.is_empty() {
        return Ok(chosen);
    }
    let others: Vec<_> = defined().take(SUGGESTIONS).map(|global| module.global_name(global)).collect();
    Err(Failure::usage(match name.filter(|_| !others.is_empty()) {
        Some(name) => format!("the module does not define `@{name}`; its functions include {}", others.join(", ")),
        None => "the module defines no function".to_owned(),
    }))
}
