//! The classes, cases and widths of characters in "C.UTF-8", which glibc 2.36 derives from Unicode 14.
//!
//! The tables at hand are of later versions. So characters that came later count as unassigned, and those whose
//! properties have changed since are [disputed](is_disputed). A test compares every character with glibc.

use std::sync::OnceLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};
use unicode_width::UnicodeWidthChar;

use crate::libc::ctype::CharacterClass;

/// A set of characters, written as a class of a regular expression.
struct Set {
    expression: &'static str,
    ranges: OnceLock<ClassUnicode>,
}

impl Set {
    const fn new(expression: &'static str) -> Self {
        Self { expression, ranges: OnceLock::new() }
    }

    fn contains(&self, character: char) -> bool {
        let class = self.ranges.get_or_init(|| match regex_syntax::parse(self.expression).map(|it| it.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(class))) => class,
            _ => unreachable!("{} is a class", self.expression),
        });
        let index = class.ranges().partition_point(|range| range.end() < character);
        class.ranges().get(index).is_some_and(|range| range.start() <= character)
    }
}

static ASSIGNED: Set = Set::new(r"[\p{Age=14.0}--\p{Unassigned}]");
static UPPER: Set = Set::new(r"[\p{Uppercase}\p{Titlecase_Letter}]");
static LOWER: Set = Set::new(r"[\p{Lowercase}\u{1c5}\u{1c8}\u{1cb}\u{1f2}]");
/// C allows no other digits than ASCII's, so the others count as letters.
static ALPHABETIC: Set = Set::new(r"[\p{Alphabetic}\p{Decimal_Number}]");
static BLANK: Set = Set::new(r"[\p{Space_Separator}--[\u{a0}\u{2007}\u{202f}]]");
static BREAK: Set = Set::new(r"[\p{Line_Separator}\p{Paragraph_Separator}]");
static NO_WIDTH: Set = Set::new(
    r"[\p{Nonspacing_Mark}\p{Enclosing_Mark}\p{Format}\u{1160}-\u{11ff}\u{d7b0}-\u{d7ff}--[\u{ad}\p{Prepended_Concatenation_Mark}]]",
);
static DISPUTED: Set = Set::new(concat!(
    // Their classes have changed.
    r"[\u{363}-\u{36f}\u{c04}\u{f82}\u{f83}\u{10fc}\u{1dd3}-\u{1de6}\u{a7f2}-\u{a7f4}\u{ab69}\u{11080}\u{11081}",
    // Their widths have changed, or are a matter of taste.
    r"\u{17a4}\u{2630}-\u{2637}\u{268a}-\u{268f}\u{302e}\u{302f}\u{3164}\u{3248}-\u{324f}\u{1171e}\u{16ff0}\u{16ff1}",
    r"\u{1d300}-\u{1d356}\u{1d360}-\u{1d376}]",
));

/// Whether glibc's answers for a character may differ from those of this module.
pub(crate) fn is_disputed(character: char) -> bool {
    DISPUTED.contains(character)
}

pub(crate) fn is_in_class(character: char, class: CharacterClass) -> bool {
    use CharacterClass::*;
    if character.is_ascii() {
        return class.contains(character as u8);
    }
    ASSIGNED.contains(character)
        && match class {
            Upper => UPPER.contains(character),
            Lower => LOWER.contains(character),
            Alpha | Alphanumeric => ALPHABETIC.contains(character),
            Digit | HexDigit => false,
            Blank => BLANK.contains(character),
            Space => BLANK.contains(character) || BREAK.contains(character),
            Control => character.is_control() || BREAK.contains(character),
            Print => !is_in_class(character, Control),
            Graph => is_in_class(character, Print) && !BLANK.contains(character),
            Punctuation => is_in_class(character, Graph) && !ALPHABETIC.contains(character),
        }
}

pub(crate) fn to_lower(character: char) -> char {
    // Only U+0130 becomes several characters, and the first is its simple mapping.
    known_case(character, character.to_lowercase().next())
}

pub(crate) fn to_upper(character: char) -> char {
    let mut upper = character.to_uppercase();
    let simple = match character {
        _ if upper.len() == 1 => upper.next(),
        // Of those that become several characters, only the Greek vowels with an iota below have a simple mapping.
        '\u{1f80}'..='\u{1faf}' => char::from_u32(u32::from(character) | 8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => char::from_u32(u32::from(character) + 9),
        _ => None,
    };
    known_case(character, simple)
}

fn known_case(character: char, other: Option<char>) -> char {
    other.filter(|&other| ASSIGNED.contains(character) && ASSIGNED.contains(other)).unwrap_or(character)
}

/// The columns that a printable character takes.
pub(super) fn width(character: char) -> i32 {
    match character.width() {
        _ if NO_WIDTH.contains(character) => 0,
        Some(2) => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// Writes four `int`s for each character: its classes, its two cases and its width.
    const SURVEY: &str = r#"
        #include <locale.h>
        #include <stdio.h>
        #include <wchar.h>
        #include <wctype.h>
        int main(int count, char **classes) {
            if (!setlocale(LC_ALL, "C.UTF-8")) return 1;
            wctype_t types[16];
            for (int i = 1; i < count; i++) types[i] = wctype(classes[i]);
            for (int c = 0; c <= 0x10ffff; c++) {
                int facts[4] = {0, towlower(c), towupper(c), wcwidth(c)};
                for (int i = 1; i < count; i++) facts[0] |= !!iswctype(c, types[i]) << (i - 1);
                fwrite(facts, sizeof facts, 1, stdout);
            }
        }"#;

    #[test]
    #[ignore = "needs clang and glibc 2.36"]
    fn every_character_is_as_in_glibc_or_disputed() {
        let folder = tempfile::tempdir().unwrap();
        let (source, program) = (folder.path().join("survey.c"), folder.path().join("survey"));
        std::fs::write(&source, SURVEY).unwrap();
        let mut clang = Command::new("clang-22");
        assert!(clang.arg("-D_GNU_SOURCE").arg(source).arg("-o").arg(&program).status().unwrap().success());
        let output = Command::new(program).args(CharacterClass::ALL.map(|(name, _)| name)).output().unwrap().stdout;
        let facts: Vec<_> = output.chunks(4).map(|bytes| i32::from_ne_bytes(bytes.try_into().unwrap())).collect();
        let differs = |&character: &char| {
            let classes = CharacterClass::ALL.iter().map(|&(_, class)| i32::from(is_in_class(character, class)));
            let columns = if is_in_class(character, CharacterClass::Print) { width(character) } else { -1 };
            let bits = classes.rfold(0, |bits, bit| bits << 1 | bit);
            let ours = [bits, to_lower(character) as i32, to_upper(character) as i32, columns];
            ours != facts[4 * character as usize..][..4] && !is_disputed(character)
        };
        let differing: Vec<_> = ('\u{1}'..=char::MAX).filter(differs).map(u32::from).collect();
        assert!(differing.is_empty(), "{differing:x?}");
    }
}
