//! Parses a regular expression.

use super::bracket::{self, Set};
use super::syntax::{Anchor, Error, Refusal, Syntax, Token, TokenKind};
use crate::libc::ctype::CharacterClass;

/// `RE_DUP_MAX`.
const MAX_REPEAT: usize = 0x7fff;
const MAX_NESTING: usize = 200;
pub(super) const TOO_LARGE: Refusal = Refusal::Unsupported("of so large an expression");

pub(super) enum Node {
    Character(char),
    Set(Set),
    Anchor(Anchor),
    /// What this group matched.
    Reference(usize),
    /// Groups count from 1.
    Group(usize, Box<Node>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat {
        item: Box<Node>,
        least: usize,
        most: Option<usize>,
    },
}

impl Node {
    pub(super) fn children(&self) -> &[Self] {
        match self {
            Self::Group(_, item) | Self::Repeat { item, .. } => std::slice::from_ref(item),
            Self::Sequence(items) | Self::Choice(items) => items,
            _ => &[],
        }
    }

    /// Whether it, or any part of it, is `wanted`.
    pub(super) fn has(&self, wanted: &impl Fn(&Self) -> bool) -> bool {
        wanted(self) || self.children().iter().any(|child| child.has(wanted))
    }

    pub(super) fn may_be_empty(&self) -> bool {
        match self {
            Self::Character(_) | Self::Set(_) => false,
            Self::Choice(items) => items.iter().any(Self::may_be_empty),
            Self::Repeat { least: 0, .. } => true,
            _ => self.children().iter().all(Self::may_be_empty),
        }
    }
}

/// Gives the expression and the number of its groups.
pub(super) fn parse(text: &[char], syntax: Syntax) -> Result<(Node, usize), Refusal> {
    let mut parser = Parser { text, syntax, token: syntax.token(text, 0, true), groups: 0, closed: 0, depth: 0 };
    Ok((parser.choice()?, parser.groups))
}

struct Parser<'a> {
    text: &'a [char],
    syntax: Syntax,
    token: Token,
    groups: usize,
    /// A bit for each group that a reference may name here: it is closed, and in no other branch.
    closed: u16,
    /// How many groups are open.
    depth: usize,
}

/// What stands for a number in an interval.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bound {
    Absent,
    Number(usize),
    Malformed,
}

impl Parser<'_> {
    fn advance(&mut self) {
        let starts_branch = matches!(self.token.kind, TokenKind::Bar | TokenKind::OpenGroup);
        self.token = self.syntax.token(self.text, self.token.end, starts_branch);
    }

    fn choice(&mut self) -> Result<Node, Refusal> {
        let before = self.closed;
        let mut branches = vec![self.branch()?];
        while self.token.kind == TokenKind::Bar {
            self.advance();
            let earlier = std::mem::replace(&mut self.closed, before);
            branches.push(self.branch()?);
            self.closed |= earlier;
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Choice(branches) })
    }

    fn is_at_branch_end(&self) -> bool {
        matches!(self.token.kind, TokenKind::Bar | TokenKind::End)
            || self.token.kind == TokenKind::CloseGroup && self.depth > 0
    }

    fn branch(&mut self) -> Result<Node, Refusal> {
        let mut items = Vec::new();
        while !self.is_at_branch_end() {
            match self.atom()? {
                // What follows an anchor does not repeat it.
                Some(anchor @ Node::Anchor(_)) => items.push(anchor),
                Some(atom) => items.push(self.repetitions(atom)?),
                None => {}
            }
        }
        Ok(if items.len() == 1 { items.remove(0) } else { Node::Sequence(items) })
    }

    fn atom(&mut self) -> Result<Option<Node>, Refusal> {
        let syntax = self.syntax;
        while matches!(self.token.kind, TokenKind::Repeat | TokenKind::OpenInterval) {
            let is_interval = self.token.kind == TokenKind::OpenInterval;
            if syntax.has(Syntax::REFUSES_LEADING_OPERATOR) || is_interval && syntax.has(Syntax::REFUSES_DOUBLE_REPEAT)
            {
                return Err(Error::Repetition.into());
            } else if !syntax.has(Syntax::SKIPS_LEADING_OPERATOR) {
                break;
            }
            self.advance();
        }
        let character = self.token.character;
        let node = match self.token.kind {
            TokenKind::Bar | TokenKind::End => return Ok(None),
            TokenKind::LoneBackslash => return Err(Error::Escape.into()),
            TokenKind::CloseGroup if !syntax.has(Syntax::LONE_PARENTHESIS_IS_TEXT) => {
                return Err(Error::LoneParenthesis.into());
            }
            TokenKind::OpenGroup => self.group()?,
            TokenKind::Anchor(anchor) => Node::Anchor(anchor),
            TokenKind::Reference => match character as usize - '0' as usize {
                group if self.closed & 1 << group == 0 => return Err(Error::Reference.into()),
                group => Node::Reference(group),
            },
            TokenKind::Bracket => {
                let (set, rest) = bracket::parse(&self.text[self.token.end..], syntax)?;
                self.token.end = self.text.len() - rest.len();
                Node::Set(set)
            }
            TokenKind::Dot => {
                let mut set = Set { is_negated: true, ..Set::default() };
                set.ranges.extend((!syntax.has(Syntax::DOT_TAKES_NEWLINE)).then_some('\n'..='\n'));
                set.ranges.extend(syntax.has(Syntax::DOT_REFUSES_NUL).then_some('\0'..='\0'));
                Node::Set(set)
            }
            TokenKind::Class => {
                let is_word = matches!(character, 'w' | 'W');
                Node::Set(Set {
                    ranges: Vec::from_iter(is_word.then_some('_'..='_')),
                    classes: vec![if is_word { CharacterClass::Alphanumeric } else { CharacterClass::Space }],
                    is_negated: character.is_ascii_uppercase(),
                })
            }
            _ => Node::Character(character),
        };
        self.advance();
        Ok(Some(node))
    }

    /// Stops at the group's closing token.
    fn group(&mut self) -> Result<Node, Refusal> {
        (self.groups, self.depth) = (self.groups + 1, self.depth + 1);
        if self.depth > MAX_NESTING {
            return Err(TOO_LARGE);
        }
        self.advance();
        let (group, body) = (self.groups, self.choice()?);
        if self.token.kind != TokenKind::CloseGroup {
            return Err(Error::Parenthesis.into());
        }
        self.depth -= 1;
        self.closed |= if group <= 9 { 1 << group } else { 0 };
        Ok(Node::Group(group, Box::new(body)))
    }

    fn repetitions(&mut self, mut item: Node) -> Result<Node, Refusal> {
        /// Each makes the tree deeper.
        const MOST_IN_A_ROW: usize = 8;
        for _ in 0..MOST_IN_A_ROW {
            let bounds = match (self.token.kind, self.token.character) {
                (TokenKind::Repeat, '*') => Some((0, None)),
                (TokenKind::Repeat, '+') => Some((1, None)),
                (TokenKind::Repeat, _) => Some((0, Some(1))),
                (TokenKind::OpenInterval, _) => self.interval()?,
                _ => None,
            };
            let Some((least, most)) = bounds else { return Ok(item) };
            item = Node::Repeat { item: Box::new(item), least, most };
            self.advance();
            let repeats = matches!(
                (self.token.kind, self.token.character),
                (TokenKind::Repeat, '*') | (TokenKind::OpenInterval, _)
            );
            if repeats && self.syntax.has(Syntax::REFUSES_DOUBLE_REPEAT) {
                return Err(Error::Repetition.into());
            }
        }
        Err(TOO_LARGE)
    }

    /// Stops at the interval's closing token. Gives `None` if the dialect takes its brace for text.
    fn interval(&mut self) -> Result<Option<(usize, Option<usize>)>, Error> {
        let (opening, first) = (self.token, self.bound());
        let has_comma = self.token.kind == TokenKind::Text;
        let (least, most) = match (first, if has_comma && first != Bound::Malformed { self.bound() } else { first }) {
            (Bound::Absent, _) if !has_comma => return Err(Error::Interval),
            (Bound::Malformed, _) | (_, Bound::Malformed) if self.syntax.has(Syntax::BAD_INTERVAL_IS_TEXT) => {
                self.token = Token { kind: TokenKind::Text, ..opening };
                return Ok(None);
            }
            (Bound::Malformed, _) | (_, Bound::Malformed) => {
                return Err(if self.token.kind == TokenKind::End { Error::Brace } else { Error::Interval });
            }
            (least, most) => (least.number().unwrap_or(0), most.number()),
        };
        if self.token.kind != TokenKind::CloseInterval || most.is_some_and(|most| most < least) {
            return Err(Error::Interval);
        }
        if most.unwrap_or(least) > MAX_REPEAT { Err(Error::Size) } else { Ok(Some((least, most))) }
    }

    /// Reads up to a comma or a closing brace.
    fn bound(&mut self) -> Bound {
        let mut bound = Bound::Absent;
        loop {
            self.token = self.syntax.token(self.text, self.token.end, false);
            bound = match (self.token.kind, self.token.character) {
                (TokenKind::End, _) => return Bound::Malformed,
                (TokenKind::CloseInterval, _) | (_, ',') => return bound,
                (TokenKind::Text, digit @ '0'..='9') if bound != Bound::Malformed => {
                    let number = bound.number().unwrap_or(0) * 10 + (digit as usize - '0' as usize);
                    Bound::Number(number.min(MAX_REPEAT + 1))
                }
                _ => Bound::Malformed,
            };
        }
    }
}

impl Bound {
    fn number(self) -> Option<usize> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}
