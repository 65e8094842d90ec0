//! Lays a diagnostic out as text.
//!
//! Lines and names come from the input, so they may be megabytes long or hold escape sequences. Everything shown is
//! cut to a readable length and has its control characters replaced.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Detail, Diagnostic, Place, Severity, Sources, visible};

/// The most bytes of a source line that are quoted, and how many of them may precede the column.
const QUOTED_BYTES: usize = 200;
const BYTES_BEFORE_COLUMN: usize = 60;
/// The most bytes shown of one line of a message.
const MESSAGE_LINE_BYTES: usize = 600;
const ELLIPSIS: &str = "...";

/// Whether text is marked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Nothing but characters.
    Plain,
    /// With ANSI colour codes.
    Colored,
}

/// The diagnostic as text, without a final newline.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, style: Style) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut groups = Vec::new();
    let mut group = Group::with_title(level.primary_title(message(&diagnostic.message)).id(diagnostic.rule));
    if let Some(place) = &diagnostic.place {
        group = quote(group, place, sources);
    }
    for detail in &diagnostic.details {
        group = match detail {
            Detail::Also(place) => quote(group, place, sources),
            Detail::Note(text) => group.element(Level::NOTE.message(message(text))),
            Detail::Help(text) => group.element(Level::HELP.message(message(text))),
            Detail::Related(place, text) => {
                groups.push(group);
                quote(Group::with_title(Level::NOTE.secondary_title(message(text))), place, sources)
            }
        };
    }
    groups.push(group);
    let renderer = match style {
        Style::Plain => Renderer::plain(),
        Style::Colored => Renderer::styled(),
    };
    // Lines are already cut; a wide margin stops the renderer from cutting them again.
    let text = renderer.term_width(8 * QUOTED_BYTES).render(&groups);
    text.lines().filter(|line| !is_empty_origin(line)).collect::<Vec<_>>().join("\n")
}

/// An excerpt is placed by its own `Origin`, which has the true column. The renderer then heads it with a bare `:::`.
fn is_empty_origin(line: &str) -> bool {
    let mut pieces = line.split('\x1b');
    let first = pieces.next();
    let uncoloured = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, text)| text));
    first.into_iter().chain(uncoloured).collect::<String>().trim() == ":::"
}

/// Adds `FILE:LINE:COL` and, if the text is known, the line with a mark under the column.
fn quote<'a>(group: Group<'a>, place: &Place, sources: &Sources) -> Group<'a> {
    let origin = Origin::path(visible(&place.file));
    if place.line == 0 {
        return group.element(origin);
    }
    let origin = origin.line(place.line as usize);
    let Some(line) = sources.line(&place.file, place.line) else {
        return group.element(origin.char_column(place.column.max(1) as usize));
    };
    let marked = marked_bytes(line, place.column);
    let (excerpt, span) = excerpt(line, marked.clone());
    let snippet =
        Snippet::source(excerpt).line_start(place.line as usize).annotation(AnnotationKind::Primary.span(span));
    group.element(origin.char_column(marked.start + 1)).element(snippet)
}

/// The word at `column`; or the rest of the line, if the column is its first word or is unknown.
fn marked_bytes(line: &str, column: u32) -> Range<usize> {
    let head = &line[..line.floor_char_boundary(QUOTED_BYTES)];
    let indent = head.len() - head.trim_start().len();
    let start = line.floor_char_boundary((column as usize).saturating_sub(1)).max(indent);
    let rest = &line[start..line.floor_char_boundary(start + QUOTED_BYTES)];
    let length = if start == indent {
        rest.trim_end().len()
    } else {
        let first = rest.chars().next().map_or(0, char::len_utf8);
        rest[first..].find(|c: char| c.is_whitespace() || ",()[]{}<>".contains(c)).map_or(rest.len(), |end| first + end)
    };
    start..start + length
}

/// The part of `line` around `marked`, and where the mark falls in it.
fn excerpt(line: &str, marked: Range<usize>) -> (String, Range<usize>) {
    let fits = line.len() <= QUOTED_BYTES || marked.start <= BYTES_BEFORE_COLUMN;
    let from = if fits { 0 } else { line.floor_char_boundary(marked.start - BYTES_BEFORE_COLUMN) };
    let to = line.floor_char_boundary(from + QUOTED_BYTES);
    let mark_end = marked.end.min(to);
    let mut text = String::from(if from > 0 { ELLIPSIS } else { "" });
    text += &visible(&line[from..marked.start]);
    let start = text.len();
    text += &visible(&line[marked.start..mark_end]);
    let end = text.len();
    text += &visible(&line[mark_end..to]);
    text += if to < line.len() { ELLIPSIS } else { "" };
    (text, start..end)
}

/// A message with each overlong line shortened in the middle, where a long name usually is.
fn message(text: &str) -> String {
    let shorten = |line: &str| {
        if line.len() <= MESSAGE_LINE_BYTES {
            return visible(line);
        }
        let head = &line[..line.floor_char_boundary(MESSAGE_LINE_BYTES / 2)];
        let tail = &line[line.floor_char_boundary(line.len() - MESSAGE_LINE_BYTES / 2)..];
        format!("{}{ELLIPSIS}{}", visible(head), visible(tail))
    };
    text.split('\n').map(shorten).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, line: u32, column: u32) -> String {
        let mut sources = Sources::default();
        sources.add("a.ll", text.to_owned());
        render(&Diagnostic::error("rule", "wrong").at(Place::new("a.ll", line, column)), &sources, Style::Plain)
    }

    #[test]
    fn marks_the_word_at_the_column() {
        let text = shown("first\r\n  %a = add i32 %x, 1\r\n", 2, 16);
        assert!(text.starts_with("error[rule]: wrong\n --> a.ll:2:16\n"), "{text}");
        assert!(text.contains("2 |   %a = add i32 %x, 1\n  |                ^^"), "{text}");
    }

    #[test]
    fn a_huge_line_is_cut_around_the_column_which_keeps_its_number() {
        let text = shown(&format!("{} culprit {}", "é".repeat(500_000), "y".repeat(500_000)), 1, 1_000_002);
        assert!(text.len() < 1000 && text.contains("a.ll:1:1000002") && text.contains("é culprit y"), "{text}");
        assert!(text.contains(" ^^^^^^^") && !text.contains("^^^^^^^^"), "{text}");
    }

    #[test]
    fn escape_sequences_do_not_reach_the_terminal() {
        let text = shown("x \u{1b}]0;title\u{7} \u{202E}y", 1, 3);
        assert!(text.contains("x <U+001B>]0;title<U+0007> <U+202E>y"), "{text}");
    }

    #[test]
    fn any_position_can_be_shown() {
        for (line, column) in (0..5).flat_map(|line| (0..8).map(move |column| (line, column))) {
            assert!(shown("é€ x\n\n   ", line, column).contains("a.ll"));
        }
    }
}
