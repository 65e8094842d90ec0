//! Bracket expressions such as `[^a-z[:digit:]]`, which wildcards and regular expressions share.

use crate::libc::ctype::CharacterClass;

/// A set of bytes.
#[derive(Clone)]
pub(super) struct Set(Box<[bool; 256]>);

impl Set {
    pub(super) fn of(is_member: impl Fn(u8) -> bool) -> Self {
        Self(Box::new(std::array::from_fn(|byte| is_member(byte as u8))))
    }

    pub(super) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

/// How a kind of pattern reads its brackets.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// The bytes that negate the set when they come first.
    pub(super) negators: &'static [u8],
    pub(super) has_escapes: bool,
    pub(super) ignores_case: bool,
    /// Whether `[:upper:]` and `[:lower:]` take both cases.
    pub(super) folds_classes: bool,
    /// Whether `[b-a]` is an error, and not just empty.
    pub(super) checks_ranges: bool,
    /// Whether a negated set still leaves out the newline.
    pub(super) keeps_lines: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    Unclosed,
    UnknownClass,
    UnknownElement,
    BackwardRange,
}

/// Reads a set from just after its `[`, and gives the text after its `]`.
pub(super) fn parse(mut text: &[u8], dialect: Dialect) -> Result<(Set, &[u8]), Flaw> {
    let is_negated =
        text.split_first().filter(|(first, _)| dialect.negators.contains(first)).map(|(_, rest)| text = rest).is_some();
    let (mut members, mut is_first) = (Set::of(|_| false), true);
    while is_first || !text.starts_with(b"]") {
        is_first = false;
        if let Some(name) = enclosed(&mut text, b':') {
            let class = CharacterClass::named(name).ok_or(Flaw::UnknownClass)?;
            members = Set::of(|byte| {
                members.has(byte) || cases(byte, dialect.folds_classes).any(|byte| class.contains(byte))
            });
            continue;
        }
        let low = element(&mut text, dialect)?;
        let high = match text {
            [b'-', next, ..] if *next != b']' => {
                text = &text[1..];
                element(&mut text, dialect)?
            }
            _ => low,
        };
        if high < low && dialect.checks_ranges {
            return Err(Flaw::BackwardRange);
        }
        (low..=high)
            .flat_map(|byte| cases(byte, dialect.ignores_case))
            .for_each(|byte| members.0[usize::from(byte)] = true);
    }
    let set = Set::of(|byte| members.has(byte) != is_negated && !(is_negated && dialect.keeps_lines && byte == b'\n'));
    Ok((set, &text[1..]))
}

/// `byte`, and if `folds` its other case.
fn cases(byte: u8, folds: bool) -> impl Iterator<Item = u8> {
    [byte].into_iter().chain((folds && byte.is_ascii_alphabetic()).then_some(byte ^ 0x20))
}

/// Takes `[:name:]` or the like from the start of `text`.
fn enclosed<'a>(text: &mut &'a [u8], mark: u8) -> Option<&'a [u8]> {
    let inside = text.strip_prefix(&[b'[', mark])?;
    let length = inside.windows(2).position(|pair| pair == [mark, b']'])?;
    *text = &inside[length + 2..];
    Some(&inside[..length])
}

fn element(text: &mut &[u8], dialect: Dialect) -> Result<u8, Flaw> {
    if let Some(name) = enclosed(text, b'.').or_else(|| enclosed(text, b'=')) {
        return if let [byte] = name { Ok(*byte) } else { Err(Flaw::UnknownElement) };
    }
    let skipped = usize::from(dialect.has_escapes && text.starts_with(b"\\"));
    let byte = *text.get(skipped).ok_or(Flaw::Unclosed)?;
    *text = &text[skipped + 1..];
    Ok(byte)
}
