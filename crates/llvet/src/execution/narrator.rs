//! Turns what a run found into diagnostics.

use llvet_ir::Module;
use llvet_machine::{Finding, Monitor, Site};

use super::source_map;
use crate::shell::Shell;
use crate::shell::diagnostic::{Diagnostic, Place, Severity};

/// Tells the user about runs of one module.
pub struct Narrator<'a> {
    pub shell: &'a mut Shell,
    pub module: &'a Module,
}

impl Narrator<'_> {
    /// Shows a finding. `kind` stands for its rule if it has none.
    pub fn tell(&mut self, severity: Severity, kind: &'static str, finding: &Finding) {
        let rule = finding.rule.map_or(kind, |rule| rule.name());
        let mut diagnostic = Diagnostic::new(severity, rule, &finding.message).at(self.place(finding.site()));
        let frames: Vec<_> = finding.stack.iter().map(|&site| self.frame(site)).collect();
        diagnostic = diagnostic.note(format!("call stack:\n{}", frames.join("\n")));
        for remark in &finding.remarks {
            diagnostic = diagnostic.related(self.place(remark.site()), &remark.message);
        }
        self.shell.emit(&diagnostic);
    }

    fn frame(&self, site: Site) -> String {
        let line = source_map::location(self.module, site).line;
        let source = source_map::positions(self.module, site);
        let source = source.first().map(|at| format!("{}:{}:{}", at.path.display(), at.line, at.column));
        format!("{} at line {line} {}", source_map::name(self.module, site.global), source.unwrap_or_default())
    }

    fn place(&self, site: Option<Site>) -> Option<Place> {
        self.shell.place(source_map::location(self.module, site?))
    }
}

impl Monitor for Narrator<'_> {
    fn warning(&mut self, finding: &Finding) {
        self.tell(Severity::Warning, "warning", finding);
    }

    fn passed_over(&mut self, finding: &Finding) {
        self.tell(Severity::Error, "ub", finding);
    }

    fn hint(&mut self, text: &str) {
        self.shell.emit(&Diagnostic::new(Severity::Note, "hint", text));
    }
}
