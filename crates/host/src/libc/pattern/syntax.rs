//! The dialects of regular expressions, their tokens, and their errors.

use super::character::upper;

/// GNU's `reg_syntax_t`.
#[derive(Clone, Copy)]
pub(super) struct Syntax(pub(super) u64);

impl Syntax {
    pub(super) const ESCAPES_IN_LISTS: u64 = 1;
    const ESCAPED_PLUS: u64 = 1 << 1;
    pub(super) const CLASSES: u64 = 1 << 2;
    const ANCHORS_ANYWHERE: u64 = 1 << 3;
    pub(super) const SKIPS_LEADING_OPERATOR: u64 = 1 << 4;
    pub(super) const REFUSES_LEADING_OPERATOR: u64 = 1 << 5;
    pub(super) const DOT_TAKES_NEWLINE: u64 = 1 << 6;
    pub(super) const DOT_REFUSES_NUL: u64 = 1 << 7;
    pub(super) const LISTS_REFUSE_NEWLINE: u64 = 1 << 8;
    const INTERVALS: u64 = 1 << 9;
    const FEW_OPERATORS: u64 = 1 << 10;
    const NEWLINE_SEPARATES: u64 = 1 << 11;
    const BARE_BRACES: u64 = 1 << 12;
    const BARE_PARENTHESES: u64 = 1 << 13;
    const NO_REFERENCES: u64 = 1 << 14;
    const BARE_BAR: u64 = 1 << 15;
    pub(super) const REFUSES_EMPTY_RANGE: u64 = 1 << 16;
    pub(super) const LONE_PARENTHESIS_IS_TEXT: u64 = 1 << 17;
    const NO_GNU_OPERATORS: u64 = 1 << 19;
    pub(super) const BAD_INTERVAL_IS_TEXT: u64 = 1 << 21;
    pub(super) const IGNORES_CASE: u64 = 1 << 22;
    const CARET_ANYWHERE: u64 = 1 << 23;
    pub(super) const REFUSES_DOUBLE_REPEAT: u64 = 1 << 24;
    pub(super) const NO_GROUPS: u64 = 1 << 25;

    const POSIX: u64 =
        Self::CLASSES | Self::DOT_TAKES_NEWLINE | Self::DOT_REFUSES_NUL | Self::INTERVALS | Self::REFUSES_EMPTY_RANGE;
    pub(super) const BASIC: u64 = Self::POSIX | Self::ESCAPED_PLUS | Self::REFUSES_DOUBLE_REPEAT;
    pub(super) const EXTENDED: u64 = Self::POSIX
        | Self::ANCHORS_ANYWHERE
        | Self::SKIPS_LEADING_OPERATOR
        | Self::REFUSES_LEADING_OPERATOR
        | Self::BARE_BRACES
        | Self::BARE_PARENTHESES
        | Self::BARE_BAR
        | Self::LONE_PARENTHESIS_IS_TEXT;

    pub(super) fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    /// Case is ignored by putting the pattern and the text in upper case.
    pub(super) fn fold(self, character: char) -> char {
        if self.has(Self::IGNORES_CASE) { upper(character) } else { character }
    }

    /// The token at `at`, which may start a branch.
    pub(super) fn token(self, text: &[char], at: usize, starts_branch: bool) -> Token {
        let (character, is_escaped) = match text[at..] {
            [] => return Token { kind: TokenKind::End, character: '\0', end: at },
            ['\\'] => return Token { kind: TokenKind::LoneBackslash, character: '\\', end: at + 1 },
            ['\\', next, ..] => (next, true),
            [first, ..] => (first, false),
        };
        let end = at + 1 + usize::from(is_escaped);
        let follows_separator = self.has(Self::NEWLINE_SEPARATES) && text[..at].ends_with(&['\n']);
        let kind = match character {
            '^' if !is_escaped
                && (starts_branch || follows_separator || self.has(Self::ANCHORS_ANYWHERE | Self::CARET_ANYWHERE)) =>
            {
                TokenKind::Anchor(Anchor::LineStart)
            }
            '$' if !is_escaped && (self.has(Self::ANCHORS_ANYWHERE) || self.ends_branch(&text[end..])) => {
                TokenKind::Anchor(Anchor::LineEnd)
            }
            _ => self.operator(character, is_escaped),
        };
        // glibc keeps the case of an escaped letter, so that one in lower case then matches nothing.
        Token {
            kind,
            character: if is_escaped && character.is_ascii() { character } else { self.fold(character) },
            end,
        }
    }

    fn ends_branch(self, rest: &[char]) -> bool {
        let kind = match *rest {
            [] => return true,
            ['\\', next, ..] => self.operator(next, true),
            [first, ..] => self.operator(first, false),
        };
        matches!(kind, TokenKind::Bar | TokenKind::CloseGroup)
    }

    fn operator(self, character: char, is_escaped: bool) -> TokenKind {
        let is_spelled = |bare_flag| self.has(bare_flag) != is_escaped;
        let (has_all, has_braces) = (!self.has(Self::FEW_OPERATORS), self.has(Self::INTERVALS));
        match character {
            '|' if has_all && is_spelled(Self::BARE_BAR) => TokenKind::Bar,
            '(' if is_spelled(Self::BARE_PARENTHESES) => TokenKind::OpenGroup,
            ')' if is_spelled(Self::BARE_PARENTHESES) => TokenKind::CloseGroup,
            '{' if has_braces && is_spelled(Self::BARE_BRACES) => TokenKind::OpenInterval,
            '}' if has_braces && is_spelled(Self::BARE_BRACES) => TokenKind::CloseInterval,
            '+' | '?' if has_all && self.has(Self::ESCAPED_PLUS) == is_escaped => TokenKind::Repeat,
            '\n' if !is_escaped && self.has(Self::NEWLINE_SEPARATES) => TokenKind::Bar,
            '*' if !is_escaped => TokenKind::Repeat,
            '[' if !is_escaped => TokenKind::Bracket,
            '.' if !is_escaped => TokenKind::Dot,
            _ if !is_escaped => TokenKind::Text,
            '1'..='9' if !self.has(Self::NO_REFERENCES) => TokenKind::Reference,
            _ if self.has(Self::NO_GNU_OPERATORS) => TokenKind::Text,
            'w' | 'W' | 's' | 'S' => TokenKind::Class,
            '`' => TokenKind::Anchor(Anchor::TextStart),
            '\'' => TokenKind::Anchor(Anchor::TextEnd),
            '<' => TokenKind::Anchor(Anchor::WordStart),
            '>' => TokenKind::Anchor(Anchor::WordEnd),
            'b' => TokenKind::Anchor(Anchor::WordEdge),
            'B' => TokenKind::Anchor(Anchor::NoWordEdge),
            _ => TokenKind::Text,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: TokenKind,
    /// Its character, without any backslash.
    pub(super) character: char,
    /// Where the next token starts.
    pub(super) end: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    Text,
    Dot,
    Bracket,
    /// `\w` and its kin.
    Class,
    Anchor(Anchor),
    Reference,
    /// `*`, `+` or `?`.
    Repeat,
    OpenInterval,
    CloseInterval,
    OpenGroup,
    CloseGroup,
    Bar,
    LoneBackslash,
    End,
}

/// A place between characters.
#[derive(Clone, Copy, PartialEq, Eq)]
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

/// The errors of `regcomp`, with their numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Error {
    Pattern = 2,
    Element,
    Class,
    Escape,
    Reference,
    Bracket,
    Parenthesis,
    Brace,
    Interval,
    Range,
    Repetition = 13,
    Size = 15,
    LoneParenthesis,
}

/// The text of each error number.
pub(super) const MESSAGES: [&str; 17] = [
    "Success",
    "No match",
    "Invalid regular expression",
    "Invalid collation character",
    "Invalid character class name",
    "Trailing backslash",
    "Invalid back reference",
    "Unmatched [, [^, [:, [., or [=",
    "Unmatched ( or \\(",
    "Unmatched \\{",
    "Invalid content of \\{\\}",
    "Invalid range end",
    "Memory exhausted",
    "Invalid preceding regular expression",
    "Premature end of regular expression",
    "Regular expression too big",
    "Unmatched ) or \\)",
];

/// Why an expression does not compile.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Error(Error),
    /// What follows the function's name in the report.
    Unsupported(&'static str),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
