//! Suppressions: lines of `RULE fun:GLOB` and `RULE src:GLOB` that name known faults (docs/reports.md).
//!
//! A fault is *in* the innermost call of the user's own code, and in every call of a library beneath that. So a
//! function's suppression covers the `strlen` or the `operator[]` that it calls, but not its other callees.

use std::path::Path;

use llvet_diagnostic::demangle::{bare_name, qualified_name};
use llvet_diagnostic::{Diagnostic, Frame, Place, Sources, frames};
use llvet_ir::Module;
use llvet_machine::{Finding, Match, Site, Suppressor};
use llvet_report::Note;
use llvet_semantics::Rule;
use wildmatch::WildMatch;

use crate::settings::{rule_or_group_name, rules_named};

/// Leaving an object is one fault, which shows at the subscript, the step, the reference or the access, whichever comes first.
const LEAVING_AN_OBJECT: [Rule; 6] =
    [Rule::ArrayIndex, Rule::PointerOverflow, Rule::Inbounds, Rule::GepWrap, Rule::Dereferenceable, Rule::OutOfBounds];
/// The most bytes of a name that a suggested line spells out.
const LONGEST_NAME: usize = 64;

/// One line of a file of suppressions.
#[derive(Clone, Debug)]
pub struct Suppression {
    /// Where it is written.
    pub place: Place,
    /// The line, without its comment.
    pub text: String,
    rules: Vec<Rule>,
    subject: Subject,
    glob: WildMatch,
}

#[derive(Clone, Copy, Debug)]
enum Subject {
    Function,
    File,
}

/// Reads the file `name`, whose text then is in `sources`. The error is about the first bad line.
pub fn parse(name: &str, bytes: &[u8], sources: &mut Sources) -> Result<Vec<Suppression>, Box<Diagnostic>> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    sources.add(name, text.clone());
    let lines = (1..).zip(text.lines()).map(|(number, line)| (number, without_comment(line)));
    lines.filter(|(_, line)| !line.is_empty()).map(|(number, line)| parse_line(name, number, line)).collect()
}

/// A `#` inside a word is part of a name, as in `{closure#0}`.
fn without_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').map(|(at, _)| at).find(starts_word).unwrap_or(line.len())].trim_end()
}

fn parse_line(file: &str, number: u32, line: &str) -> Result<Suppression, Box<Diagnostic>> {
    // `rest` is the end of the line, from where it goes wrong.
    let refuse = |rest: &str, message: String| {
        let place = Place::new(file, number, (line.len() - rest.len()) as u32 + 1);
        let help = "a line is `RULE fun:GLOB` or `RULE src:GLOB`, such as `use-after-free fun:png_*`";
        Box::new(Diagnostic::error("usage", message).at(place).help(help))
    };
    let text = line.trim_start();
    let (rule, pattern) = text.split_at(text.find(|it: char| it.is_whitespace() || it == ':').unwrap_or(text.len()));
    let pattern = pattern.trim_start();
    if matches!(rule, "fun" | "src") {
        return Err(refuse(text, format!("a rule must come before `{rule}:`; a report names it in brackets")));
    }
    rule_or_group_name(rule).map_err(|why| refuse(text, why))?;
    let (subject, glob) = match pattern.split_once(':') {
        Some(("fun", glob)) => (Subject::Function, glob.trim_start()),
        Some(("src", glob)) => (Subject::File, glob.trim_start().trim_start_matches("./")),
        _ => return Err(refuse(pattern, format!("expected `fun:` or `src:` after the rule{}", guess(rule, pattern)))),
    };
    if glob.is_empty() {
        return Err(refuse(pattern, "expected a name after the colon; `*` stands for any".to_owned()));
    }
    if let Some((at, why)) = stray_text(glob) {
        return Err(refuse(&glob[at..], why.to_owned()));
    }
    let glob = match subject {
        Subject::File if glob.ends_with('/') => WildMatch::new(&format!("{glob}*")),
        _ => WildMatch::new(glob),
    };
    let mut rules: Vec<_> = rules_named(rule).collect();
    if Rule::named(rule).is_some_and(|rule| LEAVING_AN_OBJECT.contains(&rule)) {
        rules.extend(LEAVING_AN_OBJECT);
    }
    let place = Place::new(file, number, 0);
    Ok(Suppression { place, text: text.to_owned(), rules, subject, glob })
}

/// Where a glob has what was not meant as a part of a name, so that it would match nothing, and what to do.
fn stray_text(glob: &str) -> Option<(usize, &'static str)> {
    let mut words = glob.match_indices(char::is_whitespace).map(|(at, space)| at + space.len());
    match glob.starts_with(['"', '\'']) {
        true => Some((0, "a name takes no quotes, even if it has spaces")),
        false => words.find_map(|at| match glob[at..].split_once(':') {
            _ if glob[at..].starts_with("//") => Some((at, "a comment starts with `#`")),
            Some(("fun" | "src", rest)) if !rest.starts_with(':') => Some((at, "a line has only one `fun:` or `src:`")),
            _ => None,
        }),
    }
}

/// "; did you mean `nsw fun:hash`?"
fn guess(rule: &str, pattern: &str) -> String {
    let (kind, glob) = pattern.split_once(':').filter(|(_, glob)| !glob.starts_with(':')).unwrap_or(("", pattern));
    let kind = if kind.starts_with(['s', 'S']) || glob.contains(['.', '/']) { "src" } else { "fun" };
    format!("; did you mean `{rule} {kind}:{}`?", if glob.is_empty() { "*" } else { glob })
}

impl Suppression {
    fn names(&self, frame: &Frame) -> bool {
        match self.subject {
            Subject::Function => {
                let names = [&frame.symbol, &frame.function, &qualified_name(&frame.symbol), &bare_name(&frame.symbol)];
                names.into_iter().any(|name| self.glob.matches(name))
            }
            Subject::File => {
                let source = frame.source.as_ref().map(|source| source.real_path());
                let ir = frame.ir.as_ref().filter(|_| !frame.is_inlined).map(|place| place.file.clone().into());
                source.into_iter().chain(ir).any(|path| self.names_file(&path))
            }
        }
    }

    /// A glob may leave out the folders at the start of a path.
    fn names_file(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(slash, _)| slash + 1));
        starts.any(|start| self.glob.matches(&path[start..]))
    }
}

/// Suppressions, ready for a run of a module that was read from `sources`.
pub struct Matcher {
    /// A run counts by the indices of these.
    pub suppressions: Vec<Suppression>,
    /// The names of the module's files.
    pub sources: Sources,
}

impl std::fmt::Debug for Matcher {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.suppressions.fmt(out)
    }
}

impl Suppressor for Matcher {
    fn judge(&self, module: &Module, rule: Rule, site: Site) -> Match {
        let mut frames = frames(module, &self.sources, &[site]);
        // A lost block is most often allocated in a wrapper, so any call of its stack may be named.
        let own = frames.iter().position(|frame| !frame.is_in_library()).filter(|_| rule != Rule::Leak);
        // The function that holds the instruction stays, though the fault lies in one that was inlined into it.
        let holder = own.and_then(|own| frames.split_off(own + 1).pop());
        let covers = |it: &Suppression| {
            let holder = holder.iter().filter(|_| matches!(it.subject, Subject::Function));
            it.rules.contains(&rule) && frames.iter().chain(holder).any(|frame| it.names(frame))
        };
        let otherwise = if own.is_some() { Match::None } else { Match::AskCaller };
        self.suppressions.iter().position(covers).map_or(otherwise, Match::Suppression)
    }
}

/// The line that suppresses a finding, and as little else as one line can.
pub fn line_for(module: &Module, sources: &Sources, finding: &Finding) -> Option<String> {
    let own = |stack| frames(module, sources, stack).into_iter().find(|frame| !frame.is_in_library());
    // Poison is best passed over where it is made, since the run then goes on with the value that hardware gives.
    let making = finding.remarks.iter().find(|remark| matches!(remark.note, Note::PoisonMade { .. }));
    let frame = making.and_then(|remark| own(&remark.stack)).or_else(|| own(&finding.stack));
    let frame = frame.or_else(|| frames(module, sources, &finding.stack).into_iter().next())?;
    Some(format!("{} fun:{}", finding.cause().or(finding.rule())?.name(), glob_for(&bare_name(&frame.symbol))))
}

/// A glob of readable length that matches `name`, and survives being shown and pasted.
fn glob_for(name: &str) -> String {
    let start = &name[..name.floor_char_boundary(LONGEST_NAME)];
    let is_plain = |it: char| it == ' ' || it.is_ascii_graphic() || it.is_alphanumeric();
    let mut glob = start.replace(|it| !is_plain(it), "?").replace(" #", " ?");
    if glob.trim() != glob {
        glob = glob.replace(' ', "?");
    }
    if start == name { glob } else { glob + "*" }
}
