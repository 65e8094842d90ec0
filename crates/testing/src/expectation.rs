//! Judges an `EXPECT` header, which is about the whole file.

use llvet_diagnostic::{Diagnostic, Severity};
use llvet_machine::Finding;
use llvet_run::ending;

use crate::directives::{Directives, Expected};
use crate::tester::{TestFile, Unmet, evidence};

impl TestFile<'_> {
    pub(super) fn judge_expectation(&mut self, expected: &Expected, file: &Directives) -> Result<(), Unmet> {
        let detail = expected.status.map(|status| status.to_string()).or(expected.rule.clone());
        let header = format!("`{}{}`", expected.outcome, detail.map(|it| format!(" {it}")).unwrap_or_default());
        let fault = |found: String, evidence: Option<Diagnostic>| {
            Err(Unmet::failed(format!("expected {header}, but {found}"), evidence))
        };
        let has_rule = |name: Option<&str>| expected.rule.is_none() || expected.rule.as_deref() == name;
        let complaints = |severity| self.complaints.iter().filter(move |it: &&Diagnostic| it.severity == severity);

        let (line, evidence) = match expected.outcome {
            "valid" => return self.module().map(drop),
            "warning" if self.module.is_some() && complaints(Severity::Warning).any(|it| has_rule(Some(it.rule))) => {
                return Ok(());
            }
            "invalid" => {
                let Some(first) = complaints(Severity::Error).next().cloned() else {
                    return fault("the file is valid".to_owned(), None);
                };
                if !has_rule(Some(first.rule)) {
                    return fault(format!("the first error is `{}`", first.rule), Some(first));
                }
                (first.place.as_ref().map(|place| place.line), Some(first))
            }
            _ => {
                let Some(module) = &self.module else { return self.module().map(drop) };
                let (run, stdout) = self.runner.run(module, "main");
                let (outcome, evidence) = (ending::name(&run.outcome), evidence(self.reporter, module, &run));
                let fits = |finding: &&Finding| {
                    [finding.rule(), finding.cause()].iter().any(|rule| has_rule(rule.map(|it| it.name())))
                };
                let finding = match expected.outcome {
                    "warning" if outcome == "exit" => match run.warnings.iter().chain(&run.leaks).find(fits) {
                        None => return fault("there was no such warning".to_owned(), None),
                        warning => warning,
                    },
                    "exit" if outcome == "exit" && expected.status == Some(ending::status(&run.outcome)) => None,
                    name => match run.outcome.finding().filter(fits).filter(|_| name == outcome) {
                        None => {
                            return fault(format!("the run ended as `{}`", ending::summary(&run.outcome)), evidence);
                        }
                        finding => finding,
                    },
                };
                if let Some(text) = file.stdout.as_ref().filter(|text| !stdout.is(text)) {
                    let message = format!("expected the output {text:?}, but it was {}", stdout.excerpt());
                    return Err(Unmet::failed(message, None));
                }
                let Some(finding) = finding else { return Ok(()) };
                (finding.site().map(|site| site.location(module).line), evidence)
            }
        };
        match file.blamed_line.filter(|&marked| Some(marked) != line) {
            Some(marked) => fault(format!("line {} is blamed, not line {marked}", line.unwrap_or(0)), evidence),
            None => Ok(()),
        }
    }
}
