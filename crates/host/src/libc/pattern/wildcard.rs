//! Shell wildcards: `fnmatch`.

use llvet_semantics::Stop;

use super::character::{self, class_named, is_in_class, lower};
use crate::call::{Call, Table, on_linux64, sig};
use crate::libc::ctype::CharacterClass;
use crate::libc::encoding::Encoding;

// The flags of `fnmatch`.
const PATH_NAME: i32 = 1;
pub(super) const NO_ESCAPE: i32 = 2;
pub(super) const PERIOD: i32 = 4;
const LEADING_DIRECTORY: i32 = 8;
const FOLD_CASE: i32 = 16;
const EXTENDED: i32 = 32;

pub(super) const FUNCTIONS: Table = &[on_linux64("fnmatch", sig!(fn(Ptr, Ptr, Int) -> Int), |c| {
    // glibc ignores any other flag, and gnulib keeps its own in them.
    let (pattern, text, flags) = (c.string(0)?, c.string(1)?, c.int(2)?);
    if flags & EXTENDED != 0 && pattern.windows(2).any(|pair| b"?*+@!".contains(&pair[0]) && pair[1] == b'(') {
        return Err(c.unsupported(format_args!("with the operators of `FNM_EXTMATCH`")).into());
    }
    let is_match = matches_in_locale(c, &pattern, &text, flags)?;
    c.give(!is_match)
})];

/// What does not match by characters may still match by bytes.
pub(super) fn matches_in_locale(c: &mut Call<'_>, pattern: &[u8], text: &[u8], flags: i32) -> Result<bool, Stop> {
    if matches(&character::of_bytes(pattern), &character::of_bytes(text), flags) {
        return Ok(true);
    }
    let encoding = Encoding::current(c);
    Ok(match (character::decode(c, encoding, pattern)?, character::decode(c, encoding, text)?) {
        (Some(pattern), Some(text)) if encoding == Encoding::Utf8 => matches(&pattern, &text, flags),
        _ => false,
    })
}

/// Only the last star is ever tried again, so this takes no more than quadratic time.
fn matches(mut pattern: &[char], text: &[char], flags: i32) -> bool {
    let is_separator = |at: usize| flags & PATH_NAME != 0 && text[at] == '/';
    // `hidden` is the place where a period would start a name.
    let (mut at, mut star, mut hidden) = (0, None, (flags & PERIOD != 0).then_some(0));
    loop {
        let is_hidden = hidden == Some(at) && text.get(at) == Some(&'.');
        let rest = match (pattern, text.get(at)) {
            ([], None) => return true,
            ([], Some('/')) if flags & LEADING_DIRECTORY != 0 => return true,
            (['*', ..], _) if is_hidden => None,
            (['*', ..], _) => {
                let wild = pattern.iter().take_while(|character| matches!(character, '*' | '?')).count();
                let end = at + pattern[..wild].iter().filter(|&&character| character == '?').count();
                pattern = &pattern[wild..];
                // glibc looks for an escaped slash only within the name, and so never finds it.
                let is_hopeless = flags & (PATH_NAME | NO_ESCAPE) == PATH_NAME && pattern.starts_with(&['\\', '/']);
                if end > text.len() || (at..end).any(is_separator) || is_hopeless {
                    return false;
                }
                // It also takes the place after the question marks for the start of the name.
                hidden = hidden.filter(|&hidden| hidden == at).map(|_| end);
                (at, star) = (end, Some((pattern, end)));
                continue;
            }
            (_, next) => next.and_then(|&next| match_one(pattern, next, !is_separator(at) && !is_hidden, flags)),
        };
        match (rest, star) {
            (Some(rest), _) => {
                if pattern[0] == '/' && flags & PERIOD != 0 && is_separator(at) {
                    hidden = Some(at + 1);
                }
                (pattern, at) = (rest, at + 1);
            }
            (None, Some((rest, end))) if end < text.len() && !is_separator(end) => {
                (pattern, at, star) = (rest, end + 1, Some((rest, end + 1)));
            }
            _ => return false,
        }
    }
}

fn fold(character: char, flags: i32) -> char {
    if flags & FOLD_CASE == 0 { character } else { lower(character) }
}

/// The rest of the pattern, if its first item matches `next`. Only a character that `is_wild` matches a wildcard.
fn match_one(pattern: &[char], next: char, is_wild: bool, flags: i32) -> Option<&[char]> {
    let (&wanted, rest) = match pattern {
        ['?', rest @ ..] => return is_wild.then_some(rest),
        ['[', ..] if !is_wild => return None,
        ['[', rest @ ..] => return match_bracket(rest, next, flags),
        ['\\', rest @ ..] if flags & NO_ESCAPE == 0 => rest.split_first()?,
        _ => pattern.split_first()?,
    };
    (fold(wanted, flags) == fold(next, flags)).then_some(rest)
}

/// One item between brackets.
#[derive(Clone, Copy)]
enum Item {
    /// It is compared with the folded character.
    Range(char, char),
    /// `[.a.]` or `[=a=]`, which is not.
    Exactly(char),
    Class(CharacterClass),
    /// Nothing matches unless an earlier item does.
    Invalid,
}

/// `inside` follows the `[`, which is plain text if it is never closed.
fn match_bracket(inside: &[char], next: char, flags: i32) -> Option<&[char]> {
    let is_negated = matches!(inside, ['!' | '^', ..]);
    let (mut rest, mut is_listed) = (&inside[is_negated.into()..], false);
    while !rest.is_empty() {
        is_listed |= match item(&mut rest, flags) {
            Item::Range(low, high) => (low..=high).contains(&fold(next, flags)),
            Item::Exactly(wanted) => wanted == next,
            Item::Class(class) => is_in_class(next, class),
            Item::Invalid if is_listed => true,
            Item::Invalid => return None,
        };
        if let [']', after @ ..] = rest {
            return (is_listed != is_negated).then_some(after);
        }
    }
    (next == '[').then_some(inside)
}

fn item(text: &mut &[char], flags: i32) -> Item {
    if let ['[', ':', inner @ ..] = text {
        // No class has a `z` in its name, and to glibc a word with one is no name at all.
        let (name, after) = inner.split_at(inner.iter().take_while(|letter| ('a'..='y').contains(letter)).count());
        if let [':', ']', rest @ ..] = after {
            *text = rest;
            return class_named(name).map_or(Item::Invalid, Item::Class);
        }
    } else if let ['[', '=', wanted, '=', ']', rest @ ..] = text {
        *text = rest;
        return Item::Exactly(*wanted);
    }
    let (is_symbol, low) = (text.starts_with(&['[', '.']), endpoint(text, flags));
    let high = match text {
        // A range that is cut short spoils the pattern, but only after its first character has been tried.
        ['-'] if low.is_some() => {
            *text = &['[', '.'];
            low
        }
        ['-', rest @ ..] if !rest.starts_with(&[']']) => {
            *text = rest;
            endpoint(text, flags)
        }
        _ if is_symbol => return low.map_or(Item::Invalid, Item::Exactly),
        _ => low,
    };
    low.zip(high).map_or(Item::Invalid, |(low, high)| Item::Range(low, high))
}

/// Takes a character, an escaped one, or a symbol such as `[.a.]`.
fn endpoint(text: &mut &[char], flags: i32) -> Option<char> {
    let (found, rest) = match *text {
        ['[', '.', inner @ ..] => match inner.windows(2).position(|pair| pair == ['.', ']']) {
            Some(length) => ((length == 1).then(|| inner[0]), &inner[length + 2..]),
            None => (None, &[][..]),
        },
        [] => (None, &[][..]),
        ['\\'] if flags & NO_ESCAPE == 0 => (None, &[][..]),
        ['\\', escaped, rest @ ..] if flags & NO_ESCAPE == 0 => (Some(fold(*escaped, flags)), rest),
        [first, rest @ ..] => (Some(fold(*first, flags)), rest),
    };
    *text = rest;
    found
}
