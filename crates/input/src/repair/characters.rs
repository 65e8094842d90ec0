//! Characters that terminals, browsers and word processors put into code.

use llvet_ir::findings::{Finding, Rule};

use super::on_line;

/// Removes terminal colour codes. LLVM prints an escape character in a string as `\1B`, so none is the program's own.
pub(super) fn remove_colour_codes(text: &str) -> Option<(String, Finding)> {
    let first = text.find("\x1b[")?;
    let mut pieces = text.split("\x1b[");
    let mut plain = String::from(pieces.next()?);
    for piece in pieces {
        let after_parameters = piece.trim_start_matches(|c: char| c.is_ascii_digit() || ";:?".contains(c));
        plain += after_parameters.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(after_parameters);
    }
    Some((plain, on_line(Rule::Repaired, line_at(text, first), "removed terminal colour codes")))
}

/// Turns CRLF into LF, which matters only to a string constant that spans lines.
pub(super) fn normalise_line_endings(text: &str) -> Option<(String, Finding)> {
    let mut state = State::Code;
    let mut characters = text.char_indices();
    let (offset, _) = characters.find(|&(offset, c)| {
        state = state.after(c);
        state == State::String && text[offset..].starts_with("\r\n")
    })?;
    let finding = on_line(Rule::Repaired, line_at(text, offset), "read CRLF inside a string as one line feed");
    Some((text.replace("\r\n", "\n"), finding))
}

/// Replaces typographic spaces, quotes and dashes, outside comments and strings.
pub(super) fn straighten(text: &str) -> Option<(String, Finding)> {
    let mut plain = String::with_capacity(text.len());
    let mut replaced: Vec<&str> = Vec::new();
    let mut first = None;
    let mut state = State::Code;
    for (offset, c) in text.char_indices() {
        match substitute(c).filter(|_| state == State::Code || (state == State::CurlyString && is_curly_quote(c))) {
            Some((replacement, kind)) => {
                plain += replacement;
                first.get_or_insert(offset);
                if !replaced.contains(&kind) {
                    replaced.push(kind);
                }
            }
            None => plain.push(c),
        }
        state = state.after(c);
    }
    let line = line_at(text, first?);
    Some((plain, on_line(Rule::Repaired, line, format!("replaced {}", replaced.join(" and ")))))
}

fn substitute(c: char) -> Option<(&'static str, &'static str)> {
    Some(match c {
        '\u{A0}' | '\u{202F}' => (" ", "non-breaking spaces"),
        '\u{2000}'..='\u{200A}' | '\u{205F}' | '\u{3000}' | '\u{2028}' | '\u{2029}' => (" ", "typographic spaces"),
        '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}' => ("", "zero-width characters such as U+200B"),
        '\u{2010}'..='\u{2013}' | '\u{2212}' => ("-", "typographic dashes"),
        '\u{2026}' => ("...", "an ellipsis"),
        '\u{1A}' | '\u{C}' => (" ", "control characters"),
        _ if is_curly_quote(c) => ("\"", "curly quotes"),
        _ => return None,
    })
}

fn is_curly_quote(c: char) -> bool {
    matches!(c, '\u{201C}'..='\u{201F}')
}

/// Where a character stands. IR strings have no escape for the quote, so the next one always closes them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Code,
    Comment,
    String,
    CurlyString,
}

impl State {
    fn after(self, c: char) -> Self {
        match (self, c) {
            (Self::Code, ';') => Self::Comment,
            (Self::Code, '"') => Self::String,
            (Self::Code, c) if is_curly_quote(c) => Self::CurlyString,
            (Self::Comment, '\n') | (Self::String | Self::CurlyString, '"') => Self::Code,
            (Self::CurlyString, c) if is_curly_quote(c) => Self::Code,
            _ => self,
        }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}
