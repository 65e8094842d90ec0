//! A module as the public sees it: something to parse, verify, walk, link, print and run.

use std::fmt;
use std::sync::OnceLock;

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{self as ir, FileId, with_deep_stack};

use crate::diagnostic::Result;
use crate::texts::Texts;
use crate::walk::Handles;
use crate::{Diagnostic, Walk};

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
pub struct Module {
    pub(crate) ir: ir::Module,
    pub(crate) verdict: OnceLock<Result>,
    /// What its locations refer to.
    pub(crate) texts: Texts,
    pub(crate) handles: Handles,
}

/// A copy has handles of its own, since the two may be edited apart.
impl Clone for Module {
    fn clone(&self) -> Self {
        Self { ir: self.ir.clone(), verdict: self.verdict.clone(), texts: self.texts.clone(), handles: Handles::new() }
    }
}

/// What to make of faulty debug info, which LLVM drops with a warning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BadDebugInfo {
    Refuse,
    Allow,
}

impl Module {
    /// Reads the text of LLVM 10 to 24, or gives its first fault, which carries the others. It does not
    /// [`verify`](Self::verify).
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// let error = llvet::Module::parse("@a = global i8 null\n@b = global ptr 1").unwrap_err();
    /// assert_eq!((error.line(), error.related()[0].line()), (Some(1), Some(2)));
    /// ```
    pub fn parse(text: &str) -> std::result::Result<Self, Diagnostic> {
        let (texts, file) = Texts::of(text);
        let parsed = with_deep_stack(|| ir::parse_all(text, file, &ir::ParseOptions::default()));
        let ir = parsed.map(|parsed| parsed.module).map_err(|refusal| {
            let describe = |error: &ir::Error| texts.describe(error.clone().into());
            Diagnostic::refuse(refusal.errors().iter().map(describe)).expect_err("a refusal has an error")
        })?;
        Ok(Self { ir, verdict: OnceLock::new(), texts, handles: Handles::new() })
    }

    /// Reads the bitcode of LLVM 10 to 22. Its lines are those of the module as it prints.
    ///
    /// It does not [`verify`](Self::verify), unless the file holds several modules, which are [linked](Self::link).
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// let error = llvet::Module::from_bitcode(b"BC\xc0\xde").unwrap_err();
    /// assert!(error.message().contains("cut short"));
    /// ```
    pub fn from_bitcode(bytes: &[u8]) -> std::result::Result<Self, Diagnostic> {
        let (texts, all) =
            with_deep_stack(|| Texts::of_bitcode(bytes)).map_err(|error| Texts::default().describe(error.into()))?;
        let module = |it: ir::Parsed| Self {
            ir: it.module,
            verdict: OnceLock::new(),
            texts: texts.clone(),
            handles: Handles::new(),
        };
        match <[_; 1]>::try_from(all) {
            Ok([only]) => Ok(module(only)),
            Err(all) => Self::link(all.into_iter().map(module)),
        }
    }

    /// Checks what LLVM's verifier does. The error is the first, and the others are [related](Diagnostic::related) to it.
    pub fn verify(&self) -> std::result::Result<(), Diagnostic> {
        let errors = || errors(&self.ir, BadDebugInfo::Allow).into_iter().map(|error| self.texts.describe(error));
        self.verdict.get_or_init(|| Diagnostic::refuse(errors())).clone()
    }

    /// A view for reading it. To change it, see [`Builder::edit`](crate::Builder::edit).
    pub fn walk(&self) -> Walk<'_> {
        Walk { module: &self.ir, handles: &self.handles, location: ir::Location::default(), current: None }
    }

    /// Verifies `modules` and joins them, as `llvm-link` does. A name that none defines stays a declaration.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::Module;
    ///
    /// let user = Module::parse("@limit = external global i32\n@at = global ptr @limit")?;
    /// let linked = Module::link([user, Module::parse("@limit = global i32 9")?])?;
    /// assert!(!linked.walk().is_declaration(linked.walk().global("limit").unwrap())?);
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn link(modules: impl IntoIterator<Item = Self>) -> std::result::Result<Self, Diagnostic> {
        let (mut texts, mut verified) = (Texts::default(), Vec::new());
        for mut module in modules {
            module.verify()?;
            texts.absorb(&mut module);
            verified.push(module.ir);
        }
        let ir = with_deep_stack(|| ir::link(verified)).map_err(|error| texts.describe(error.into()))?;
        Ok(Self { ir, verdict: OnceLock::new(), texts, handles: Handles::new() })
    }

    /// Verifies a module that has no lines to blame, and so names the function of each error.
    pub(crate) fn built(ir: ir::Module, texts: Texts, handles: Handles, debug_info: BadDebugInfo) -> Result<Self> {
        let errors = errors(&ir, debug_info);
        if !errors.is_empty() {
            let own_findings =
                |global| ir::verify::verify_function(&ir, global).into_iter().map(move |it| (it, global));
            let mut owned: Vec<_> = with_deep_stack(|| ir.functions().flat_map(|it| own_findings(it.0)).collect());
            Diagnostic::refuse(errors.into_iter().map(|error| {
                let owner = owned.iter().position(|(finding, _)| *finding == error).map(|index| owned.remove(index).1);
                let function = owner.map(|global| ir.global_name(global).into_owned());
                let is_from_text = error.location.file != FileId::default();
                if is_from_text {
                    texts.describe_in(error, function)
                } else {
                    Diagnostic::of(error, function).in_building(&ir)
                }
            }))?;
        }
        Ok(Self { ir, verdict: Ok(()).into(), texts, handles })
    }
}

pub(crate) fn errors(module: &ir::Module, debug_info: BadDebugInfo) -> Vec<Finding> {
    let counts = |it: &Finding| it.is_error() || (debug_info == BadDebugInfo::Refuse && it.rule == Rule::DebugInfo);
    with_deep_stack(|| ir::verify::verify(module)).into_iter().filter(counts).collect()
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
