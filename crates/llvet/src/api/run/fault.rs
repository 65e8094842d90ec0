//! Turns what a run found into a public [`Diagnostic`].

use llvet_builder::internal::Account;
use llvet_diagnostic::{Narrator, Place, Severity};
use llvet_machine::{Finding, Site};
use llvet_report::Suppressible;
use llvet_run::suppressions::line_for;

use crate::Diagnostic;

/// The finding as the command reports it. `kind` stands for its rule if it has none.
pub(crate) fn describe(
    narrator: &mut Narrator<'_>,
    severity: Severity,
    kind: &'static str,
    finding: &Finding,
) -> Diagnostic {
    let full = narrator.diagnostic(severity, kind, finding);
    publish(narrator, full, finding)
}

/// The same, with what a suppression could do about it.
pub(super) fn describe_with_advice(
    narrator: &mut Narrator<'_>,
    severity: Severity,
    kind: &'static str,
    finding: &Finding,
) -> Diagnostic {
    let mut full = narrator.diagnostic(severity, kind, finding);
    match finding.suppressible {
        Suppressible::Yes => {
            if let Some(line) = line_for(narrator.module, &narrator.reporter.sources, finding) {
                full = full.help(format!("to pass over it, add this line to a file for --suppress:\n  {line}"));
                full.fields.insert("suppression".to_owned(), line.into());
            }
        }
        Suppressible::NoThoughMatched => {
            full = full.note("a suppression matches, but llvet cannot go on past this fault");
        }
        Suppressible::No => {}
    }
    publish(narrator, full, finding)
}

fn publish(narrator: &mut Narrator<'_>, mut full: llvet_diagnostic::Diagnostic, finding: &Finding) -> Diagnostic {
    let mut related = Vec::new();
    for remark in &finding.remarks {
        related.push(note(narrator, "note", remark.message(), &remark.stack, remark.site()));
    }
    for &site in finding.stack.iter().filter(|site| site.inst.is_some()).skip(1) {
        related.push(note(narrator, "caller", "called from here".to_owned(), &[site], Some(site)));
    }
    let position = source_position(narrator, &finding.stack);
    // A module that was built may have debug info, and no other places.
    full.place = full.place.or(position.clone());
    let (cause, stack) = (finding.cause().map(|rule| rule.name()), narrator.frames(&finding.stack));
    let account = Account::new(full, &narrator.reporter.sources).of_run(cause, position, stack);
    account.into_diagnostic(function_of(narrator, finding.site()), related)
}

fn note(
    narrator: &mut Narrator<'_>,
    rule: &'static str,
    message: String,
    stack: &[Site],
    site: Option<Site>,
) -> Diagnostic {
    let position = source_position(narrator, stack);
    let place = narrator.place(stack).or(position.clone());
    let full = llvet_diagnostic::Diagnostic::new(Severity::Note, rule, message).at(place);
    let account = Account::new(full, &narrator.reporter.sources).of_run(None, position, narrator.frames(stack));
    account.into_diagnostic(function_of(narrator, site), Vec::new())
}

fn source_position(narrator: &mut Narrator<'_>, stack: &[Site]) -> Option<Place> {
    narrator.source_place(&narrator.frames(stack))
}

fn function_of(narrator: &Narrator<'_>, site: Option<Site>) -> Option<String> {
    let module = narrator.module;
    site.filter(|site| module.function(site.global).is_some()).map(|site| module.global_name(site.global).into())
}
