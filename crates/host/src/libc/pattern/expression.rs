//! Compiles a POSIX regular expression, with GNU's escapes, to the steps of a backtracking matcher.

use super::bracket::{self, Dialect, Flaw, Set};
use crate::libc::ctype::CharacterClass;

// The flags of `regcomp`.
const EXTENDED: i32 = 1;
pub(super) const IGNORE_CASE: i32 = 2;
pub(super) const LINES: i32 = 4;

/// `RE_DUP_MAX`.
const MAX_REPEAT: usize = 0x7fff;
const MAX_STEPS: usize = 1 << 18;
const MAX_NESTING: usize = 200;

/// The errors of `regcomp`, with their numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Error {
    Element = 3,
    Class,
    Escape,
    Reference,
    Bracket,
    Parenthesis,
    Brace,
    Interval,
    Range,
    TooLarge,
    Repetition,
}

/// A place between bytes.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
    WordStart,
    WordEnd,
    WordEdge,
    NoWordEdge,
}

/// Jumps are relative, so that a run of steps can be copied. A match is to run off the end.
#[derive(Clone)]
pub(super) enum Step {
    Byte(Set),
    At(Anchor),
    /// Notes the position: `2n` is the start of group `n`, and `2n + 1` its end.
    Mark(usize),
    /// Matches what this group did.
    Again(usize),
    /// Goes on with the next step, and failing that with this one.
    Else(isize),
    Jump(isize),
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Gives the steps and the number of groups.
pub(super) fn compile(text: &[u8], flags: i32) -> Result<(Vec<Step>, usize), Error> {
    let mut parser = Parser { text, flags, groups: 0, open: Vec::new() };
    let steps = parser.alternatives()?;
    if parser.text.is_empty() { Ok((steps, parser.groups)) } else { Err(Error::Parenthesis) }
}

struct Parser<'a> {
    text: &'a [u8],
    flags: i32,
    groups: usize,
    /// The groups that have not been closed.
    open: Vec<usize>,
}

impl Parser<'_> {
    fn is_extended(&self) -> bool {
        self.flags & EXTENDED != 0
    }

    /// The length of an operator that basic expressions write after a backslash, if it comes next.
    fn sees(&self, operator: u8) -> Option<usize> {
        let spelling = &[b'\\', operator][usize::from(self.is_extended() || operator == b'*')..];
        self.text.starts_with(spelling).then_some(spelling.len())
    }

    fn eat(&mut self, operator: u8) -> bool {
        self.sees(operator).inspect(|&length| self.text = &self.text[length..]).is_some()
    }

    fn is_at_branch_end(&self) -> bool {
        let closes = self.sees(b')').is_some() && !(self.is_extended() && self.open.is_empty());
        self.text.is_empty() || closes || self.sees(b'|').is_some()
    }

    fn alternatives(&mut self) -> Result<Vec<Step>, Error> {
        let mut steps = self.branch()?;
        while self.eat(b'|') {
            let other = self.branch()?;
            steps.insert(0, Step::Else(steps.len() as isize + 2));
            steps.push(Step::Jump(other.len() as isize + 1));
            steps.extend(other);
        }
        Ok(steps)
    }

    fn branch(&mut self) -> Result<Vec<Step>, Error> {
        let mut steps = Vec::new();
        while !self.is_at_branch_end() {
            let mut item = self.atom(steps.is_empty())?;
            while !matches!(item[..], [Step::At(_)])
                && let Some((least, most)) = self.repetition()?
            {
                item = repeat(&item, least, most)?;
            }
            steps.extend(item);
            if steps.len() > MAX_STEPS {
                return Err(Error::TooLarge);
            }
        }
        Ok(steps)
    }

    fn number(&mut self) -> Option<usize> {
        let digits;
        (digits, self.text) = self.text.split_at(self.text.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let value = digits.iter().fold(0, |value, digit| (value * 10 + usize::from(digit - b'0')).min(MAX_REPEAT + 1));
        (!digits.is_empty()).then_some(value)
    }

    fn repetition(&mut self) -> Result<Option<(usize, Option<usize>)>, Error> {
        let short = [(b'*', (0, None)), (b'+', (1, None)), (b'?', (0, Some(1)))];
        if let Some((_, bounds)) = short.into_iter().find(|&(operator, _)| self.eat(operator)) {
            return Ok(Some(bounds));
        } else if !self.eat(b'{') {
            return Ok(None);
        }
        let least = self.number();
        let has_comma = self.text.strip_prefix(b",").inspect(|rest| self.text = rest).is_some();
        let most = if has_comma { self.number() } else { least };
        match () {
            () if self.text.is_empty() => Err(Error::Brace),
            () if !self.eat(b'}') || !has_comma && least.is_none() || most.is_some() && most < least => {
                Err(Error::Interval)
            }
            () if least.max(most) > Some(MAX_REPEAT) => Err(Error::TooLarge),
            () => Ok(Some((least.unwrap_or(0), most))),
        }
    }

    fn group(&mut self) -> Result<Vec<Step>, Error> {
        self.groups += 1;
        let group = self.groups;
        self.open.push(group);
        if self.open.len() > MAX_NESTING {
            return Err(Error::TooLarge);
        }
        let body = self.alternatives()?;
        self.open.pop();
        let steps = [vec![Step::Mark(2 * group)], body, vec![Step::Mark(2 * group + 1)]];
        if self.eat(b')') { Ok(steps.concat()) } else { Err(Error::Parenthesis) }
    }

    fn atom(&mut self, is_first: bool) -> Result<Vec<Step>, Error> {
        if self.eat(b'(') {
            return self.group();
        }
        let (byte, keeps_lines) = (self.text[0], self.flags & LINES != 0);
        self.text = &self.text[1..];
        Ok(vec![match byte {
            b'*' | b'+' | b'?' | b'{' if self.is_extended() => return Err(Error::Repetition),
            b'^' if self.is_extended() || is_first => Step::At(Anchor::LineStart),
            b'$' if self.is_extended() || self.is_at_branch_end() => Step::At(Anchor::LineEnd),
            b'.' => Step::Byte(Set::of(|byte| byte != 0 && !(keeps_lines && byte == b'\n'))),
            b'[' => self.bracket()?,
            b'\\' => self.escape()?,
            _ => self.literal(byte),
        }])
    }

    fn literal(&self, wanted: u8) -> Step {
        Step::Byte(Set::of(|byte| {
            byte == wanted || self.flags & IGNORE_CASE != 0 && byte.eq_ignore_ascii_case(&wanted)
        }))
    }

    fn bracket(&mut self) -> Result<Step, Error> {
        let (ignores_case, keeps_lines) = (self.flags & IGNORE_CASE != 0, self.flags & LINES != 0);
        let dialect = Dialect {
            negators: b"^",
            has_escapes: false,
            ignores_case,
            folds_classes: ignores_case,
            checks_ranges: true,
            keeps_lines,
        };
        let set;
        (set, self.text) = bracket::parse(self.text, dialect).map_err(|flaw| match flaw {
            Flaw::Unclosed => Error::Bracket,
            Flaw::UnknownClass => Error::Class,
            Flaw::UnknownElement => Error::Element,
            Flaw::BackwardRange => Error::Range,
        })?;
        Ok(Step::Byte(set))
    }

    fn escape(&mut self) -> Result<Step, Error> {
        let (&letter, rest) = self.text.split_first().ok_or(Error::Escape)?;
        self.text = rest;
        Ok(match letter {
            b'1'..=b'9' => match usize::from(letter - b'0') {
                group if group > self.groups || self.open.contains(&group) => return Err(Error::Reference),
                group => Step::Again(group),
            },
            b'{' if !self.is_extended() => return Err(Error::Repetition),
            b'w' | b'W' => Step::Byte(Set::of(|byte| is_word(byte) == (letter == b'w'))),
            b's' | b'S' => Step::Byte(Set::of(|byte| CharacterClass::Space.contains(byte) == (letter == b's'))),
            b'`' => Step::At(Anchor::TextStart),
            b'\'' => Step::At(Anchor::TextEnd),
            b'<' => Step::At(Anchor::WordStart),
            b'>' => Step::At(Anchor::WordEnd),
            b'b' => Step::At(Anchor::WordEdge),
            b'B' => Step::At(Anchor::NoWordEdge),
            _ => self.literal(letter),
        })
    }
}

fn repeat(item: &[Step], least: usize, most: Option<usize>) -> Result<Vec<Step>, Error> {
    if (item.len() + 2) * most.unwrap_or(least + 1) > MAX_STEPS {
        return Err(Error::TooLarge);
    }
    let (mut steps, span) = (vec![item; least].concat(), item.len() as isize + 1);
    let Some(most) = most else {
        // The second choice lets one empty pass through the item count, as `(a*)*` needs.
        steps.extend([&[Step::Else(span + 2)], item, &[Step::Else(2), Step::Jump(-span)]].concat());
        return Ok(steps);
    };
    for left in (1..=(most - least) as isize).rev() {
        steps.push(Step::Else(left * span));
        steps.extend_from_slice(item);
    }
    Ok(steps)
}
