//! The comments that make a file a test. Whatever starts like one and cannot be read is a claim that fails.

use llvet_diagnostic::suggestion;
use llvet_process::tool;
use llvet_run::Settings;

/// Marks the line that an expected error blames.
const BLAME_MARK: &str = "; <- here";
const OUTCOMES: [&str; 9] =
    ["exit", "ub", "abort", "indeterminate", "unsupported", "limit", "valid", "invalid", "warning"];

/// All that a file's comments say.
#[derive(Default)]
pub struct Directives {
    /// Each with its line.
    pub claims: Vec<(u32, Claim)>,
    /// The lines of the `STDOUT` headers, if there are any.
    pub stdout: Option<String>,
    /// The first line with [`BLAME_MARK`].
    pub blamed_line: Option<u32>,
    /// From the `FLAGS` headers.
    pub flags: Settings,
}

/// Something that passes or fails. A new kind of `ASSERT` is a variant here, and an arm in [`assertion`].
#[derive(Debug, PartialEq)]
pub enum Claim {
    /// `EXPECT:`
    Expect(Expected),
    /// An `ASSERT` about one call.
    Call {
        call: String,
        wanted: Wanted,
    },
    /// `ASSERT SRCTGT`, with the number of inputs to try before the solver.
    Refines(Option<u32>),
    Malformed(String),
}

/// What an `EXPECT` header asks of the whole file.
#[derive(Debug, PartialEq)]
pub struct Expected {
    /// One of [`OUTCOMES`].
    pub outcome: &'static str,
    pub status: Option<u8>,
    pub rule: Option<String>,
}

/// What an assertion asks of its call.
#[derive(Debug, PartialEq)]
pub enum Wanted {
    /// A constant with its type.
    Value(String),
    Poison,
    Success,
    Failure,
}

impl Directives {
    pub fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut found = Self::default();
        let mut first_stdout = None;
        for (number, line) in (1..).zip(lines) {
            if line.contains(BLAME_MARK) {
                found.blamed_line.get_or_insert(number);
            }
            let Some(comment) = line.trim_start().strip_prefix(';') else { continue };
            let comment = comment.trim_start_matches(';').trim_start();
            let claim = match first_word(comment) {
                ("ASSERT", rest) => assertion(rest),
                ("EXPECT", rest) => expectation(after_colon(rest)),
                ("STDOUT", rest) if rest.starts_with(':') => {
                    first_stdout.get_or_insert(number);
                    let text = rest.strip_prefix(": ").unwrap_or(&rest[1..]);
                    found.stdout.get_or_insert_default().extend([text, "\n"]);
                    continue;
                }
                ("FLAGS", rest) if rest.starts_with(':') => {
                    match tool::split_words(&rest[1..]).and_then(|words| Settings::parse(&words)) {
                        Ok(flags) => found.flags = flags.over(&found.flags),
                        Err(why) => found.claims.push((number, Claim::Malformed(why))),
                    }
                    continue;
                }
                _ => continue,
            };
            found.claims.push((number, claim.unwrap_or_else(Claim::Malformed)));
        }
        let runs = |claim: &Claim| matches!(claim, Claim::Expect(it) if !matches!(it.outcome, "valid" | "invalid"));
        if let Some(line) = first_stdout.filter(|_| !found.claims.iter().any(|(_, claim)| runs(claim))) {
            found.claims.push((line, Claim::Malformed("`STDOUT` needs an `EXPECT` header that runs `main`".into())));
        }
        found
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}

fn after_colon(text: &str) -> &str {
    text.trim().strip_prefix(':').unwrap_or(text).trim()
}

/// Reads what follows `ASSERT`.
fn assertion(text: &str) -> Result<Claim, String> {
    let (kind, rest) = first_word(text.trim_start());
    let rest = after_colon(rest);
    let (call, wanted) = match kind {
        "EQ" => {
            let mut sides = rest.match_indices('=').map(|(sign, _)| (rest[..sign].trim(), rest[sign + 1..].trim()));
            let sides = sides.find(|(_, call)| first_word(call).0 == "call");
            let (value, call) = sides.ok_or("expected a value and a call, as in `i64 4 = call i64 @f(i64 3)`")?;
            (call, Wanted::Value(value.to_owned()))
        }
        "POISON" => (rest, Wanted::Poison),
        "SUCCEEDS" => (rest, Wanted::Success),
        "FAILS" => (rest, Wanted::Failure),
        "SRCTGT" if rest.is_empty() => return Ok(Claim::Refines(None)),
        "SRCTGT" => return Ok(Claim::Refines(Some(rest.parse().map_err(|_| "expected a number of inputs to try")?))),
        _ => return Err(format!("expected EQ, POISON, SUCCEEDS, FAILS or SRCTGT after ASSERT, found `{kind}`")),
    };
    if first_word(call).0 != "call" {
        return Err("expected a call, such as `call i64 @f(i64 3)`".to_owned());
    }
    Ok(Claim::Call { call: call.to_owned(), wanted })
}

/// Reads what follows `EXPECT:`.
fn expectation(text: &str) -> Result<Claim, String> {
    let mut words = text.split_whitespace();
    let word = words.next().unwrap_or_default();
    let outcome = OUTCOMES.into_iter().find(|&known| known == word);
    let outcome = outcome.ok_or_else(|| format!("expected one of {}; found `{word}`", OUTCOMES.join(", ")))?;
    let mut expected = Expected { outcome, status: None, rule: None };
    match outcome {
        "exit" => {
            let status = words.next().and_then(|status| status.parse().ok());
            expected.status = Some(status.ok_or("expected a status from 0 to 255 after `exit`")?);
        }
        "ub" | "invalid" | "warning" => expected.rule = words.next().map(known_rule).transpose()?,
        _ => {}
    }
    match words.next() {
        Some(extra) => Err(format!("expected the end of the line, found `{extra}`")),
        None => Ok(Claim::Expect(expected)),
    }
}

fn known_rule(name: &str) -> Result<String, String> {
    let of_runs = llvet_semantics::Rule::ALL.iter().map(|rule| rule.name());
    let known = of_runs.chain(llvet_ir::findings::Rule::ALL.iter().map(|rule| rule.name()));
    match known.clone().any(|known| known == name) {
        true => Ok(name.to_owned()),
        false => Err(format!("there is no rule `{name}`{}", suggestion(name, known))),
    }
}
