//! All that is wrong with an input.

use std::ops::ControlFlow;
use std::sync::Arc;

use llvet_builder::internal::{Validity, from_ir, reported};
use llvet_ir::Parsed;
use llvet_ir::findings::{Finding, Severity};

use crate::api::watcher::Watcher;
use crate::{Category, Diagnostic, Event, Input, Module};

/// Does what `llvet verify` does. Unlike [`Module::verify`], it also gives warnings.
///
/// ```
/// use llvet::{Input, Verifier};
///
/// let input = Input::new("f.ll", "define i32 @f(i32 %x) {\n  %y = udiv i32 %x, 0\n  ret i32 %y\n}");
/// let verification = Verifier::new().lint(true).verify(input)?;
/// assert!(verification.is_valid());
/// assert_eq!(verification.findings[0].line(), Some(2));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Verifier {
    lint: bool,
    deny_warnings: bool,
    watcher: Watcher,
}

/// What a [`Verifier`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The module, which may be invalid. An archive or a file of bitcode may hold several.
    pub modules: Vec<Module>,
    /// For each module, its errors, and then its warnings and notes, each in the order of the text.
    pub findings: Vec<Diagnostic>,
}

impl Verification {
    /// Whether no finding is an error.
    pub fn is_valid(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity() != crate::Severity::Error)
    }
}

impl Verifier {
    /// A verifier with LLVM's rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also warns of what is legal but surely wrong.
    pub fn lint(mut self, is_on: bool) -> Self {
        self.lint = is_on;
        self
    }

    /// Makes each warning an error.
    pub fn deny_warnings(mut self, is_on: bool) -> Self {
        self.deny_warnings = is_on;
        self
    }

    /// Tells `watcher` of each repair to the text, and of each finding.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Parses and checks an input. It is an error only if that cannot be parsed.
    pub fn verify(&self, input: Input) -> Result<Verification, Diagnostic> {
        self.watcher.work(input.sources, |reporter| {
            let all = llvet_input::parse_each(input.inner, reporter)?;
            let sources = Arc::new(reporter.sources.clone());
            let mut verification = Verification { modules: Vec::new(), findings: Vec::new() };
            for parsed in all {
                let (findings, validity) = self.check(&parsed);
                let findings = findings.iter().map(|it| reported(&sources.diagnostic(it), &sources, Category::Input));
                verification.findings.extend(findings.inspect(|finding| self.watcher.tell(Event::Diagnostic(finding))));
                verification.modules.push(from_ir(parsed.module, sources.clone(), validity));
            }
            Ok(verification)
        })
    }

    fn check(&self, parsed: &Parsed) -> (Vec<Finding>, Validity) {
        let mut findings = llvet_ir::verify::verify(&parsed.module);
        let is_valid = !findings.iter().any(Finding::is_error);
        if self.lint && is_valid {
            findings.extend(llvet_lint::lint_parsed(parsed));
        }
        if self.deny_warnings {
            let warnings = findings.iter_mut().filter(|finding| finding.severity == Severity::Warning);
            warnings.for_each(|finding| finding.severity = Severity::Error);
        }
        findings.sort_by_key(|finding| (finding.severity, finding.location.line == 0, finding.location));
        (findings, if is_valid { Validity::Verified } else { Validity::Unknown })
    }
}
