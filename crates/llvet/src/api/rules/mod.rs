//! The rules that diagnostics name, as `llvet explain` describes them.
//!
//! ```
//! assert!(llvet::rules::explain("division-by-zero")?.contains("To repair it"));
//! # Ok::<(), llvet::Diagnostic>(())
//! ```

// The rules of execution come from the table in `llvet_semantics`, and the verifier's from the one in `llvet_ir`.

mod examples;

use llvet_ir::findings::{Rule as InputRule, Severity};
use llvet_semantics::{Coverage, Rule};

use self::examples::Example;
use super::watcher::usage;
use crate::Diagnostic;

/// The names that diagnostics carry when no rule of the IR is at fault.
const OTHER_NAMES: [(&str, &str); 29] = [
    ("indeterminate", "The entry point returned poison or undef. That is not UB, but the status could be anything."),
    ("unsupported", "The run reached something that llvet does not model, so it says nothing of the rest."),
    ("limit", "The run hit a limit of steps, memory or calls. The message names the flag that raises it."),
    ("abort", "The program called `abort`, trapped, left an exception uncaught, or deadlocked."),
    ("interrupted", "The run was stopped by Ctrl-C or SIGTERM, or from the debugger."),
    ("invalid", "The module cannot be run: it lacks the entry point."),
    ("hint", "Advice on a flag, when the program was refused something such as a host file."),
    ("warning", "Something that may be UB or a mistake. `--deny warnings` ends the run there."),
    ("compile", "The compiler refused a source file."),
    ("assertion", "An `ASSERT` or `EXPECT` comment does not hold."),
    ("malformed-assertion", "A comment starts like an assertion, but cannot be read or does not fit the module."),
    ("no-assertions", "`llvet test` was given a file or folder with nothing to check."),
    ("replay", "A replay file cannot be read, or was recorded for another program, input or flags."),
    ("miscompiled", "A compiler's output does something that its input could not have done."),
    ("crashed", "A compiler died of a signal or an internal error."),
    ("undecided", "llvet cannot tell whether the output is right. The message says what is in the way."),
    ("not-interesting", "`llvet reduce` was given a program that shows no sure fault, or on which the test fails."),
    ("range", "In a LangF program, an integer needs more than 63 bits, or the index of a field more than 31."),
    ("unbound", "In a LangF program, a name is unknown, or a primop or runtime function is used as a value."),
    ("duplicate", "In a LangF program, a name is defined twice in its scope, or is that of a function or primop."),
    ("label", "In a LangF program, a `goto` names an unknown fragment, or its function's entry."),
    ("arity", "In a LangF program, a direct call or a `goto` has the wrong number of arguments."),
    ("main", "A LangF program has no function `main` without parameters."),
    ("refuted", "`llvet refine` found inputs on which the target does something that the source cannot."),
    ("bounded", "`llvet refine` found nothing wrong up to `--unroll`, but a loop or a recursion can go further."),
    ("usage", "The flags make no sense together, or for this input."),
    ("missing-tool", "An outside tool is not on PATH. `llvet doctor` lists them."),
    ("io", "The operating system refused to read or write something."),
    ("internal-error", "llvet met a bug of its own."),
];

const PAGE_HEAD: &str = "\
# The rules of execution

These are the ways in which a program can make poison or undefined behaviour (UB), and whether `llvet run` checks each.
A report names its rule in brackets. `llvet explain RULE` prints an entry, and also knows the
[verifier's rules](verify.md). `--skip` takes a rule or a group.

| coverage | meaning |
|---|---|
| checked | checked unless skipped |
| opt-in | checked when `--check` names its group |
| beyond one run | no single run can show a breach |
| avoided | no run breaks it, since one that might ends as `unsupported` first |

Breaking a rule that gives poison is not yet UB. The report comes where the poison is used, and names both rules. In the
examples, that use is mostly the `ret` of a `main` whose result is `noundef`.

Each example is a file for [`llvet test`](test.md) in `crates/llvet/rules`, and `; <- here` marks the line that is blamed.
The tests run it and its repaired twin on each engine, and compare the report with a snapshot. This page is the output
of `llvet explain --markdown`: edit the table in `crates/semantics/src/rule.rs` instead.
";

/// Describes a rule or a group of rules, with an example. An unknown name is an error that suggests others.
pub fn explain(name: &str) -> Result<String, Diagnostic> {
    describe(name).ok_or_else(|| {
        let near = llvet_diagnostic::suggestion(name, names());
        usage(format!("there is no rule `{name}`{near}\n`llvet explain` lists them all"))
    })
}

/// Every name that [`describe`] knows.
fn names() -> impl Iterator<Item = &'static str> {
    let of_runs = Rule::ALL.iter().flat_map(|rule| [rule.name(), rule.group()]);
    of_runs.chain(InputRule::ALL.iter().map(|rule| rule.name())).chain(OTHER_NAMES.map(|(name, _)| name))
}

/// All that goes by `name`: a rule of execution, a rule of the verifier and a group may share one.
fn describe(name: &str) -> Option<String> {
    let mut parts = Vec::new();
    if let Some(rule) = Rule::named(name) {
        let example = Example::of(rule).map(|it| format!("\n{}\n{}\n", indented(&it.program), it.repair_text()));
        parts.push(format!("{name}: {}\n\n{}\n{}", rule.summary(), status(rule), example.unwrap_or_default()));
    }
    if let Some(rule) = InputRule::from_name(name) {
        let what = match rule.severity() {
            Severity::Error => "Breaking it makes the input invalid",
            Severity::Warning => "Breaking it earns a warning",
            Severity::Note => "It is only a note",
        };
        parts.push(format!("{name} (reading and verifying): {}\n\n{what}.\n", rule.description()));
    }
    parts.extend(OTHER_NAMES.iter().find(|(its, _)| *its == name).map(|(_, text)| format!("{name}: {text}\n")));
    if members(name).any(|rule| rule.name() != name) {
        parts.push(group_index(name));
    }
    Some(parts.join("\n")).filter(|text| !text.is_empty())
}

/// One line for each rule.
pub fn index() -> String {
    let mut parts: Vec<_> = groups().map(group_index).collect();
    let lines = InputRule::ALL.iter().map(|rule| index_line(rule.name(), rule.description()));
    parts.push(format!("Reading and verifying:\n{}", lines.collect::<String>()));
    parts.push("`llvet explain RULE` shows an example.".to_owned());
    parts.join("\n")
}

/// The manual's page on the rules of execution, in Markdown.
pub fn page() -> String {
    let mut text = format!("{PAGE_HEAD}\n| group | rules |\n|---|---|\n");
    for group in groups() {
        let link = |rule: Rule| format!("[{0}](#{0}){1}", rule.name(), qualifier(rule));
        text += &format!("| `{group}` | {} |\n", members(group).map(link).collect::<Vec<_>>().join(", "));
    }
    for group in groups() {
        text += &format!("\n## The group `{group}`\n");
        for rule in members(group) {
            text += &format!("\n### {}\n\n{}\n\n{}\n", rule.name(), rule.summary(), status(rule));
            text.extend(Example::of(rule).map(|it| format!("\n```llvm\n{}```\n\n{}\n", it.program, it.repair_text())));
        }
    }
    text
}

fn groups() -> impl Iterator<Item = &'static str> {
    Rule::ALL.iter().filter(|&&rule| members(rule.group()).next() == Some(rule)).map(|rule| rule.group())
}

fn members(group: &str) -> impl Iterator<Item = Rule> {
    Rule::ALL.iter().copied().filter(move |rule| rule.group() == group)
}

fn group_index(group: &str) -> String {
    let lines = members(group).map(|rule| index_line(rule.name(), &format!("{}{}", rule.summary(), qualifier(rule))));
    format!("The group `{group}`:\n{}", lines.collect::<String>())
}

fn index_line(name: &str, text: &str) -> String {
    format!("  {name:26}{text}\n")
}

fn qualifier(rule: Rule) -> &'static str {
    match rule.coverage() {
        Coverage::Checked => "",
        Coverage::OptIn => " (opt-in)",
        Coverage::BeyondOneRun => " (beyond one run)",
        Coverage::Avoided => " (avoided)",
    }
}

fn status(rule: Rule) -> String {
    let coverage = match rule.coverage() {
        Coverage::Checked => format!("Checked by default, in the group `{}`.", rule.group()),
        Coverage::OptIn => format!("Opt-in: `--check {}` turns it on.", rule.group()),
        Coverage::BeyondOneRun => "Beyond one run: no single run can show a breach.".to_owned(),
        Coverage::Avoided => "Avoided: no run breaks it, since one that might ends as `unsupported` first.".to_owned(),
    };
    match rule.section() {
        "Not UB" => format!("{coverage} It is not UB."),
        standard if standard.starts_with("The C") => format!("{coverage} Source: {standard}."),
        section => format!("{coverage} Source: LangRef, {section}."),
    }
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
}
