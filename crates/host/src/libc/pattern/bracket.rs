//! The bracket expressions of regular expressions, such as `[^a-z[:digit:]]`.

use std::ops::RangeInclusive;

use super::character::{class_named, is_in_class, length};
use super::syntax::{Error, Refusal, Syntax};
use crate::libc::ctype::CharacterClass;

/// A set of characters.
#[derive(Clone, Default)]
pub(super) struct Set {
    pub(super) ranges: Vec<RangeInclusive<char>>,
    pub(super) classes: Vec<CharacterClass>,
    pub(super) is_negated: bool,
}

impl Set {
    pub(super) fn add(&mut self, character: char) {
        self.ranges.push(character..=character);
    }

    pub(super) fn has(&self, character: char) -> bool {
        let is_listed = self.ranges.iter().any(|range| range.contains(&character))
            || self.classes.iter().any(|&class| is_in_class(character, class));
        is_listed != self.is_negated
    }
}

#[derive(Clone, Copy)]
enum Element<'a> {
    Character(char),
    /// `[.name.]`, `[=name=]` or `[:name:]`, with its mark.
    Named(char, &'a [char]),
}

/// Reads a set from just after its `[`, and gives the text after its `]`.
pub(super) fn parse(text: &[char], syntax: Syntax) -> Result<(Set, &[char]), Refusal> {
    let is_negated = text.starts_with(&['^']);
    let (mut set, mut reader) =
        (Set { is_negated, ..Set::default() }, Reader { text: &text[is_negated.into()..], syntax });
    if is_negated && syntax.has(Syntax::LISTS_REFUSE_NEWLINE) {
        set.add('\n');
    }
    if reader.text.is_empty() {
        return Err(Error::Pattern.into());
    }
    loop {
        reader.add_item(&mut set)?;
        match reader.text {
            [] => return Err(Error::Bracket.into()),
            [']', rest @ ..] => return Ok((set, rest)),
            // Only the first and the last item may be a hyphen.
            ['-'] | ['-', '\0'..='\\' | '^'.., ..] => return Err(Error::Range.into()),
            _ => {}
        }
    }
}

struct Reader<'a> {
    text: &'a [char],
    syntax: Syntax,
}

impl<'a> Reader<'a> {
    fn element(&mut self) -> Result<Element<'a>, Error> {
        /// The room that glibc has for a name.
        const LONGEST_NAME: usize = 31;
        let (element, rest) = match self.text {
            ['\\', escaped, rest @ ..] if self.syntax.has(Syntax::ESCAPES_IN_LISTS) => {
                (Element::Character(self.syntax.fold(*escaped)), rest)
            }
            ['[', mark @ ('.' | '=' | ':'), rest @ ..] if *mark != ':' || self.syntax.has(Syntax::CLASSES) => {
                let end = rest.windows(2).take(LONGEST_NAME + 1).position(|pair| pair == [*mark, ']']);
                let (name, rest) = rest.split_at(end.ok_or(Error::Bracket)?);
                (Element::Named(*mark, name), &rest[2..])
            }
            [first, rest @ ..] => (Element::Character(self.syntax.fold(*first)), rest),
            [] => return Err(Error::Bracket),
        };
        self.text = rest;
        Ok(element)
    }

    /// The one character that an element stands for.
    fn single(&self, element: Element<'_>) -> Result<char, Error> {
        match element {
            Element::Character(character) => Ok(character),
            Element::Named(_, &[character]) if length(character) == 1 => Ok(self.syntax.fold(character)),
            Element::Named(..) => Err(Error::Element),
        }
    }

    fn add_item(&mut self, set: &mut Set) -> Result<(), Refusal> {
        let first = self.element()?;
        match (first, self.text) {
            (Element::Named(':', name), _) => set.classes.push(match class_named(name).ok_or(Error::Class)? {
                CharacterClass::Upper | CharacterClass::Lower if self.syntax.has(Syntax::IGNORES_CASE) => {
                    CharacterClass::Alpha
                }
                class => class,
            }),
            (Element::Named('=', _), _) | (_, ['-', ']', ..]) => set.add(self.single(first)?),
            (_, []) => return Err(Error::Bracket.into()),
            (_, ['-', rest @ ..]) => {
                self.text = rest;
                let last = self.element()?;
                if let Element::Named(':' | '=', _) = last {
                    return Err(Error::Range.into());
                }
                let (low, high) = (self.single(first)?, self.single(last)?);
                if length(low) > 1 || length(high) > 1 {
                    return Err(Error::Element.into());
                } else if high < low && self.syntax.has(Syntax::REFUSES_EMPTY_RANGE) {
                    return Err(Error::Range.into());
                }
                set.ranges.push(low..=high);
            }
            _ => set.add(self.single(first)?),
        }
        Ok(())
    }
}
