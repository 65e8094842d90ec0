//! What a program imports and llvet lacks.

use llvet_builder::internal::ir;
use llvet_diagnostic::{Narrator, Severity};
use llvet_ir::{Global, Linkage};

use super::fault::describe;
use crate::{Diagnostic, Event, Module, Runner};

/// A declaration that a module uses, and that llvet cannot supply on the module's target.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct MissingImport {
    /// What it declares.
    pub kind: ImportKind,
    /// The symbol's name, without the `@`.
    pub name: String,
    /// Whether it is `extern_weak`, so that the program may test for it and do without.
    pub is_weak: bool,
}

/// What a [`MissingImport`] declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ImportKind {
    /// An external function.
    Function,
    /// An external variable.
    Variable,
    /// A function named `llvm.*`.
    Intrinsic,
}

impl ImportKind {
    /// `function`, `variable` or `intrinsic`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Variable => "variable",
            Self::Intrinsic => "intrinsic",
        }
    }
}

impl Runner {
    /// Lists what the module imports and this runner lacks, by kind and name, as `llvet verify --missing` does.
    ///
    /// Nothing runs. It is an error if the module is invalid or cannot be loaded.
    ///
    /// ```
    /// use llvet::{Datum, Module, Runner};
    ///
    /// let module = Module::parse("
    ///     declare i32 @getchar()
    ///     declare void @beep()
    ///     define i32 @main() {
    ///       call void @beep()
    ///       %key = call i32 @getchar()
    ///       ret i32 %key
    ///     }")?;
    /// let missing = Runner::new().missing(&module)?;
    /// assert_eq!((missing.len(), &*missing[0].name), (1, "beep"));
    /// assert!(Runner::new().function("beep", |_| Ok(Datum::Void)).missing(&module)?.is_empty());
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn missing(&self, module: &Module) -> Result<Vec<MissingImport>, Diagnostic> {
        let globals = self.watcher.work_on(&[module], |reporter| {
            Ok(llvet_run::missing_imports(ir(module)).map_err(|outcome| {
                let finding = outcome.finding().expect("loading does not exit");
                let mut narrator = Narrator { reporter, module: ir(module) };
                describe(&mut narrator, Severity::Error, llvet_run::ending::name(&outcome), finding)
            }))
        })?;
        let globals = globals.inspect_err(|error| self.watcher.tell(Event::Diagnostic(error)))?;
        let mut missing: Vec<_> = globals.into_iter().map(|global| import(ir(module), global)).collect();
        missing.retain(|it| it.kind != ImportKind::Function || self.functions.iter().all(|(own, _)| *own != it.name));
        missing.sort();
        Ok(missing)
    }
}

fn import(module: &llvet_ir::Module, global: Global) -> MissingImport {
    let kind = match module.function(global) {
        None => ImportKind::Variable,
        Some(_) if module.is_intrinsic(global) => ImportKind::Intrinsic,
        Some(_) => ImportKind::Function,
    };
    let name = module.global_name(global).trim_start_matches('\u{1}').to_owned();
    MissingImport { kind, name, is_weak: module[global].linkage == Linkage::ExternWeak }
}
