//! A module as the public sees it: something to parse, verify, print and run.

use std::sync::OnceLock;
use std::{fmt, panic, thread};

use llvet_ir as ir;
use llvet_ir::findings::Finding;

use crate::Diagnostic;
use crate::diagnostic::Result;
use crate::texts::Texts;

/// One unit of LLVM IR, parsed from text or made by a [`Builder`](crate::Builder). It prints as LLVM 22 text.
///
/// ```
/// # use llvet_builder as llvet;
/// let module = llvet::Module::parse("define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}")?;
/// let error = module.verify().unwrap_err();
/// assert_eq!(error.line(), Some(2));
/// assert!(module.to_string().contains("ret i32 %x"));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: ir::Module,
    pub(crate) verdict: OnceLock<Result>,
    /// What its locations refer to. Editing must keep them, and linking must add the other module's.
    pub(crate) texts: Texts,
}

/// Runs `work` on a stack that the deepest nesting fits in, whatever the caller's is.
pub(crate) fn with_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    thread::scope(|scope| match thread::Builder::new().stack_size(ir::STACK_SIZE).spawn_scoped(scope, &work) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(_) => work(),
    })
}

impl Module {
    /// Reads the text of LLVM 10 to 23, and stops at its first fault. It does not [`verify`](Self::verify).
    pub fn parse(text: &str) -> std::result::Result<Self, Diagnostic> {
        let (texts, file) = Texts::of(text);
        let ir = with_deep_stack(|| ir::parse(text, file)).map_err(|error| texts.describe(error.into()))?;
        Ok(Self { ir, verdict: OnceLock::new(), texts })
    }

    /// Checks what LLVM's verifier does. The error is the first, and the others are [related](Diagnostic::related) to it.
    pub fn verify(&self) -> std::result::Result<(), Diagnostic> {
        let verify = || Diagnostic::refuse(errors(&self.ir).into_iter().map(|error| self.texts.describe(error)));
        self.verdict.get_or_init(verify).clone()
    }

    /// Verifies a module that has no lines to blame, and so names the function of each error.
    pub(crate) fn built(ir: ir::Module) -> Result<Self> {
        let errors = errors(&ir);
        if !errors.is_empty() {
            let own_findings =
                |global| ir::verify::verify_function(&ir, global).into_iter().map(move |it| (it, global));
            let mut owned: Vec<_> = with_deep_stack(|| ir.functions().flat_map(|it| own_findings(it.0)).collect());
            Diagnostic::refuse(errors.into_iter().map(|error| {
                let owner = owned.iter().position(|(finding, _)| *finding == error).map(|index| owned.remove(index).1);
                Diagnostic::of(error, owner.map(|global| ir.global_name(global).into_owned()))
            }))?;
        }
        Ok(Self { ir, verdict: Ok(()).into(), texts: Texts::default() })
    }
}

fn errors(module: &ir::Module) -> Vec<Finding> {
    with_deep_stack(|| ir::verify::verify(module)).into_iter().filter(Finding::is_error).collect()
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&with_deep_stack(|| ir::print(&self.ir)))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Module").field("globals", &self.ir.globals.ids().len()).finish_non_exhaustive()
    }
}

/// What a module holds.
pub fn ir(module: &Module) -> &ir::Module {
    &module.ir
}

/// What a module holds, to keep.
pub fn into_ir(module: Module) -> ir::Module {
    module.ir
}
