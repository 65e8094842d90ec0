//! Reads a file as people save and paste it.
//!
//! A text that parses is never changed, and costs nothing more than its UTF-8 check. One that does not is repaired,
//! if the repair is certain, and parsed again. Lines keep their numbers throughout. What cannot be repaired is
//! refused with its cause, where that is plainer than the parser's complaint.

mod causes;
mod characters;
mod encoding;
mod framing;

pub use encoding::is_bitcode;

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{Error, ErrorKind, FileId, Location, ParseOptions, Parsed, parse_with};

/// What became of a file.
#[derive(Debug)]
pub struct Reading {
    /// The text that locations refer to: the file's own, decoded and repaired.
    pub text: String,
    /// What was repaired.
    pub repairs: Vec<Finding>,
    /// The module with the faults that LLVM's parser passes over too, or why there is none.
    pub result: Result<Parsed, Box<Finding>>,
}

/// Decodes, repairs and parses the bytes of a text file. Call it with [`llvet_ir::STACK_SIZE`] of stack.
pub fn read(bytes: Vec<u8>, file: FileId) -> Reading {
    let (mut text, mut repairs) = (String::new(), Vec::new());
    let mut result = encoding::decode(bytes, &mut repairs).and_then(|decoded| {
        text = decoded;
        parse_or_repair(&mut text, file, &mut repairs)
    });
    repairs
        .iter_mut()
        .chain(result.as_mut().err().map(|refusal| &mut **refusal))
        .for_each(|it| it.location.file = file);
    Reading { text, repairs, result }
}

type Refusable<T> = Result<T, Box<Finding>>;

/// Whether a file that starts with `head` is bitcode, or plain IR text.
pub fn starts_as_ir(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let mut lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(';')).unwrap_or_default();
    is_bitcode(head) || framing::starts_entity(first) || first.starts_with("module asm") || first.contains(" = comdat ")
}

fn parse_or_repair(text: &mut String, file: FileId, repairs: &mut Vec<Finding>) -> Refusable<Parsed> {
    let mut error = match parse_with(text, file, &ParseOptions::default()) {
        Ok(parsed) => return Ok(parsed),
        Err(error) if error.kind == ErrorKind::Limit => return Err(Box::new(error.into())),
        Err(error) => error,
    };
    if repair(text, repairs)? {
        error = match parse_with(text, file, &ParseOptions::default()) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => error,
        };
    }
    if error.kind != ErrorKind::UndefinedMetadata || !causes::lacks_all_metadata(text) {
        return Err(explain(text, error));
    }
    let options = ParseOptions { ignore_undefined_metadata: true, ..ParseOptions::default() };
    let mut parsed = parse_with(text, file, &options).map_err(|error| explain(text, error))?;
    parsed.notes.retain(|note| note.kind != ErrorKind::UndefinedMetadata);
    let warning =
        Finding::new(Rule::MetadataDropped, "dropped all numbered metadata, because the file defines none of it");
    let help = "checks that need metadata are lost; in Compiler Explorer, turn off the metadata and debug-info filters";
    repairs.push(warning.at(error.location).with_help(help));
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

fn explain(text: &str, error: Error) -> Box<Finding> {
    let Location { line, column, .. } = error.location;
    Box::new(match causes::explain(text, line as usize, column as usize) {
        Some(cause) if cause.location.line == line => cause.at(error.location),
        Some(cause) => cause,
        None => error.into(),
    })
}

/// A finding about a whole line, or about the whole file if `line` is 0.
fn on_line(rule: Rule, line: usize, message: impl Into<String>) -> Finding {
    Finding::new(rule, message).at(Location { line: line as u32, ..Location::default() })
}
