//! The boundary between a public tool and the internal crates: their reports become events and their failures errors.

use std::cell::RefCell;
use std::fmt;
use std::ops::ControlFlow;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use llvet_builder::internal::{first_of, reported};
use llvet_diagnostic::{Failure, Notice, Reporter, Sources};
use llvet_report::Limit;

use crate::{Category, Diagnostic, Event, Severity};

type Listener = dyn FnMut(Event<'_>) -> ControlFlow<()>;

/// The function that was given to a tool's `watch`, if one was. Its clones share it.
#[derive(Clone, Default)]
pub(crate) struct Watcher(Option<Rc<RefCell<Listener>>>);

impl fmt::Debug for Watcher {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Watcher").finish_non_exhaustive()
    }
}

impl Watcher {
    pub fn new(listener: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        Self(Some(Rc::new(RefCell::new(listener))))
    }

    /// Tells of an event whose answer counts.
    pub fn ask(&self, event: Event<'_>) -> ControlFlow<()> {
        self.0.as_ref().map_or(ControlFlow::Continue(()), |listener| listener.borrow_mut()(event))
    }

    pub fn tell(&self, event: Event<'_>) {
        let _ = self.ask(event);
    }

    /// Does `work`, with a reporter that quotes `sources` and tells this watcher.
    pub fn work<T>(
        &self,
        sources: Sources,
        work: impl FnOnce(&mut Reporter) -> Result<T, Failure>,
    ) -> Result<T, Diagnostic> {
        self.work_and_keep(sources, work).map(|(result, _)| result)
    }

    /// The same, and gives the diagnostics that were emitted on the way.
    pub fn work_and_keep<T>(
        &self,
        sources: Sources,
        work: impl FnOnce(&mut Reporter) -> Result<T, Failure>,
    ) -> Result<(T, Vec<Diagnostic>), Diagnostic> {
        let emitted = Rc::new(RefCell::new(Vec::new()));
        let (watcher, kept) = (self.clone(), emitted.clone());
        let mut reporter = Reporter::new(move |notice| match notice {
            Notice::Text(text) => watcher.tell(Event::Message(text)),
            Notice::Diagnostic(full, sources) => {
                let diagnostic = reported(full, sources, Category::Input);
                watcher.tell(Event::Diagnostic(&diagnostic));
                kept.borrow_mut().push(diagnostic);
            }
        });
        reporter.sources = sources;
        match on_deep_stack(|| work(&mut reporter))? {
            Ok(result) => Ok((result, emitted.take())),
            Err(Failure::Invalid) => {
                let errors = emitted.take().into_iter().filter(|it| it.severity() == Severity::Error);
                Err(first_of(errors).unwrap_or_else(|| error_of(Failure::Invalid)))
            }
            Err(failure) => Err(error_of(failure)),
        }
    }
}

/// For the tools that need a valid module. None of those under `load` does.
#[cfg(feature = "run")]
impl Watcher {
    pub fn require_valid(&self, module: &crate::Module) -> Result<(), Diagnostic> {
        module.verify().inspect_err(|error| self.tell(Event::Diagnostic(error)))
    }

    /// Verifies `modules`, and does `work` on them.
    pub fn work_on<T>(
        &self,
        modules: &[&crate::Module],
        work: impl FnOnce(&mut Reporter) -> Result<T, Failure>,
    ) -> Result<T, Diagnostic> {
        let mut all = Sources::default();
        for module in modules {
            self.require_valid(module)?;
            all.absorb(&llvet_builder::internal::sources(module));
        }
        self.work(all, work)
    }
}

/// Runs `work` on a stack that the deepest nesting fits in. It stays in this thread, so that host functions and
/// watchers need not be `Send`.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    let refused = |_| {
        let error = llvet_diagnostic::Diagnostic::error("limit", Limit::HostMemory.to_string());
        error_of(Failure::System(Box::new(error)))
    };
    Ok(corosensei::on_stack(DefaultStack::new(llvet_ir::STACK_SIZE).map_err(refused)?, work))
}

pub(crate) fn error_of(failure: Failure) -> Diagnostic {
    let category = match failure {
        Failure::Invalid => Category::Input,
        Failure::Usage(_) => Category::Usage,
        Failure::MissingTool(_) => Category::MissingTool,
        Failure::System(_) => Category::System,
        Failure::Interrupted => Category::Interrupted,
        Failure::Internal => Category::Internal,
    };
    reported(&failure.diagnostic(), &Sources::default(), category)
}

/// The options make no sense, as `message` says.
pub(crate) fn usage(message: impl Into<String>) -> Diagnostic {
    error_of(Failure::usage(message))
}
