//! Reads a file as people save and paste it.
//!
//! A text that parses is never changed, and costs nothing more than its UTF-8 check. One that does not is repaired,
//! if the repair is certain, and parsed again. Lines keep their numbers throughout. What cannot be repaired is
//! refused with its cause, where that is plainer than the parser's complaint.

mod causes;
mod characters;
mod encoding;
mod framing;

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{Error, ErrorKind, FileId, Location, ParseOptions, Parsed, Refusal, parse_all};

/// What became of a file.
#[derive(Debug)]
pub struct Reading {
    /// The text that locations refer to: the file's own, decoded and repaired.
    pub text: String,
    /// What was repaired.
    pub repairs: Vec<Finding>,
    /// The module with the faults that LLVM's parser passes over too, or the first reason why there is none.
    pub result: Result<Parsed, Box<Finding>>,
    /// The errors after that one, in the order of the text.
    pub further_errors: Vec<Finding>,
}

/// Decodes, repairs and parses the bytes of a text file. Call it with [`llvet_ir::STACK_SIZE`] of stack.
pub fn read(bytes: Vec<u8>, file: FileId) -> Reading {
    let (mut text, mut repairs) = (String::new(), Vec::new());
    let parsed = encoding::decode(bytes, &mut repairs).map_err(|refusal| vec![*refusal]).and_then(|decoded| {
        text = decoded;
        parse_or_repair(&mut text, file, &mut repairs)
    });
    let mut further_errors = Vec::new();
    let result = parsed.map_err(|errors| {
        further_errors = errors;
        further_errors.iter_mut().for_each(|error| error.location.file = file);
        Box::new(further_errors.remove(0))
    });
    repairs.iter_mut().for_each(|repair| repair.location.file = file);
    Reading { text, repairs, result, further_errors }
}

type Refusable<T> = Result<T, Box<Finding>>;

/// Whether a file that starts with `head` is plain IR text.
pub fn starts_as_ir(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let mut lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(';')).unwrap_or_default();
    framing::starts_entity(first) || first.starts_with("module asm") || first.contains(" = comdat ")
}

/// Fails with at least one error.
fn parse_or_repair(text: &mut String, file: FileId, repairs: &mut Vec<Finding>) -> Result<Parsed, Vec<Finding>> {
    let find = |refusal: &Refusal, kind| refusal.errors().iter().find(|error| error.kind == kind).map(|it| it.location);
    let mut refusal = match parse_all(text, file, &ParseOptions::default()) {
        Ok(parsed) => return Ok(parsed),
        Err(refusal) if find(&refusal, ErrorKind::Limit).is_some() => return Err(refusal.into_findings()),
        Err(refusal) => refusal,
    };
    if repair(text, repairs).map_err(|refusal| vec![*refusal])? {
        drop(refusal);
        refusal = match parse_all(text, file, &ParseOptions::default()) {
            Ok(parsed) => return Ok(parsed),
            Err(refusal) => refusal,
        };
    }
    let Some(missing) = find(&refusal, ErrorKind::UndefinedMetadata).filter(|_| causes::lacks_all_metadata(text))
    else {
        return Err(explain(text, *refusal));
    };
    drop(refusal);
    let options = ParseOptions { ignore_undefined_metadata: true, ..ParseOptions::default() };
    let mut parsed = parse_all(text, file, &options).map_err(|refusal| explain(text, *refusal))?;
    parsed.notes.retain(|note| note.kind != ErrorKind::UndefinedMetadata);
    let warning =
        Finding::new(Rule::MetadataDropped, "dropped all numbered metadata, because the file defines none of it");
    let help = "checks that need metadata are lost; in Compiler Explorer, turn off the metadata and debug-info filters";
    repairs.push(warning.at(missing).with_help(help));
    Ok(parsed)
}

/// Applies each repair that fits, from the outermost wrapping inwards, and says whether any did.
fn repair(text: &mut String, repairs: &mut Vec<Finding>) -> Refusable<bool> {
    type Repair = fn(&str) -> Refusable<Option<(String, Finding)>>;
    let steps: [Repair; 8] = [
        |text| Ok(characters::remove_colour_codes(text)),
        |text| Ok(framing::remove_quotation(text)),
        framing::remove_markdown,
        |text| Ok(framing::remove_prompts(text)),
        |text| Ok(framing::remove_line_numbers(text)),
        framing::remove_dump_headers,
        |text| Ok(characters::straighten(text)),
        |text| Ok(characters::normalise_line_endings(text)),
    ];
    let count = repairs.len();
    for step in steps {
        if let Some((repaired, note)) = step(text)? {
            *text = repaired;
            repairs.push(note);
        }
    }
    Ok(repairs.len() > count)
}

/// The errors of a text, or their one cause if it was saved or filtered wrongly.
fn explain(text: &str, refusal: Refusal) -> Vec<Finding> {
    let cause_of = |error: &Error| {
        let Location { line, column, .. } = error.location;
        let cause = causes::explain(text, line as usize, column as usize)?;
        Some(if cause.location.line == line { cause.at(error.location) } else { cause })
    };
    // Each try reads the whole text, so only those errors are tried that such a cause would lead to first.
    let errors = refusal.errors();
    let first_global = errors.iter().find(|error| error.kind == ErrorKind::UndefinedGlobal);
    let cause = [errors.first(), first_global, errors.last()].into_iter().flatten().find_map(cause_of);
    cause.map_or_else(|| refusal.into_findings(), |cause| vec![cause])
}

/// A finding about a whole line, or about the whole file if `line` is 0.
fn on_line(rule: Rule, line: usize, message: impl Into<String>) -> Finding {
    Finding::new(rule, message).at(Location { line: line as u32, ..Location::default() })
}
