//! What the formats of `printf` and `scanf` share: numbers, length modifiers, and arguments that must fit them.

use std::ops::Range;

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Rule, Scalar, Stop};

use crate::call::{Call, KindName, ListPassing, Targets};

/// Where a format's arguments are.
#[derive(Clone, Copy)]
pub(crate) enum Arguments {
    /// In the call, from this index on.
    Direct(usize),
    /// In a `va_list`, as the target passes one.
    List(Pointer),
}

impl Arguments {
    /// Those that follow the format: the variadic ones, or else those in the `va_list` that the function takes.
    pub(crate) fn after(c: &mut Call<'_>, format_index: usize) -> Result<Self, Stop> {
        if c.signature().is_variadic {
            return Ok(Self::Direct(format_index + 1));
        }
        Ok(Self::List(c.pointer(format_index + 1)?))
    }
}

/// A length modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Length {
    Char,
    Short,
    Plain,
    Long,
    /// `z` and `t`.
    Size,
    /// `ll` and `j` for integers, `L` for floats.
    Longest,
}

impl Length {
    /// Whether C or glibc gives it a meaning before this conversion letter.
    pub(super) fn suits(self, letter: u8) -> bool {
        match letter {
            b'c' | b's' | b'[' => matches!(self, Self::Plain | Self::Long),
            b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G' => matches!(self, Self::Plain | Self::Long | Self::Longest),
            b'p' | b'm' | b'%' => self == Self::Plain,
            _ => true,
        }
    }

    /// The width of the integer that it names.
    pub(super) fn bits(self, c: &Call<'_>) -> u32 {
        match self {
            Self::Char => 8,
            Self::Short => 16,
            Self::Plain => 32,
            Self::Long => c.target().long_width,
            Self::Size => c.guest.pointer_width(),
            Self::Longest => 64,
        }
    }
}

/// A position in a format.
pub(super) struct Cursor<'a> {
    pub(super) text: &'a [u8],
    pub(super) at: usize,
}

impl Cursor<'_> {
    pub(super) fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    pub(super) fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.at += 1)
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == Some(byte);
        self.at += usize::from(is_there);
        is_there
    }

    pub(super) fn number(&mut self) -> Option<usize> {
        let mut number = None;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            number = Some(number.unwrap_or(0usize).saturating_mul(10).saturating_add(usize::from(digit - b'0')));
            self.at += 1;
        }
        number
    }

    /// The index, from 0, that a `n$` gives.
    pub(super) fn position(&mut self) -> Option<usize> {
        let start = self.at;
        let position = self.number().filter(|&number| number > 0 && self.eat(b'$'));
        if position.is_none() {
            self.at = start;
        }
        position.map(|number| number - 1)
    }

    /// The length modifier and the letter that end a conversion. `C` and `S` stand for `lc` and `ls`.
    pub(super) fn length_and_letter(&mut self) -> (Length, u8) {
        match (self.length(), self.next().unwrap_or(0)) {
            (_, letter @ (b'C' | b'S')) => (Length::Long, letter.to_ascii_lowercase()),
            other => other,
        }
    }

    fn length(&mut self) -> Length {
        match self.next() {
            Some(b'h') if self.eat(b'h') => Length::Char,
            Some(b'h') => Length::Short,
            Some(b'l') if self.eat(b'l') => Length::Longest,
            Some(b'l') => Length::Long,
            Some(b'z' | b'Z' | b't') => Length::Size,
            Some(b'L' | b'q' | b'j') => Length::Longest,
            other => {
                self.at -= usize::from(other.is_some());
                Length::Plain
            }
        }
    }
}

/// What a conversion needs of an argument.
#[derive(Clone)]
pub(super) struct Need {
    pub(super) index: usize,
    /// An integer's width is that of the bits that the conversion looks at.
    pub(super) kind: Kind,
    /// The conversion's place in the format.
    pub(super) span: Range<usize>,
}

/// The arguments of one format, checked against their conversions as they are taken.
pub(super) struct Supply<'a> {
    format: &'a [u8],
    arguments: Arguments,
    /// What has been taken from a `va_list`.
    listed: Vec<Scalar>,
}

impl<'a> Supply<'a> {
    pub(super) fn new(format: &'a [u8], arguments: Arguments) -> Self {
        Self { format, arguments, listed: Vec::new() }
    }

    /// Takes all arguments from a `va_list`, which can only be read in order and by type.
    pub(super) fn prefetch(&mut self, c: &mut Call<'_>, needs: impl Iterator<Item = Need>) -> Result<(), Stop> {
        let Arguments::List(list) = &mut self.arguments else { return Ok(()) };
        let mut needs: Vec<_> = needs.collect();
        needs.sort_by_key(|need| need.index);
        needs.dedup_by_key(|need| need.index);
        for (index, need) in needs.iter().enumerate() {
            if need.index != index {
                return Err(c.misuse(format_args!("gets a format that skips argument {}", index + 1)));
            }
            self.listed.push(next_in_list(c, list, promoted(need.kind))?);
        }
        Ok(())
    }

    pub(super) fn take(&mut self, c: &mut Call<'_>, need: &Need) -> Result<Scalar, Stop> {
        let scalar = match &mut self.arguments {
            &mut Arguments::Direct(first) => self.direct(c, first.saturating_add(need.index), need)?,
            Arguments::List(list) => {
                // Only `scanf` comes here without a prefetch, and all its arguments are pointers.
                while self.listed.len() <= need.index {
                    self.listed.push(next_in_list(c, list, Kind::Pointer)?);
                }
                self.listed[need.index].clone()
            }
        };
        if scalar.origin().is_some() {
            let role = format!("the argument that `{}` takes for `{}`", c.name(), self.conversion(need));
            c.guest.require_defined(Rule::LibraryInput, &role, &scalar)?;
        }
        Ok(scalar)
    }

    fn conversion(&self, need: &Need) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(&self.format[need.span.clone()])
    }

    fn direct(&self, c: &mut Call<'_>, index: usize, need: &Need) -> Result<Scalar, Stop> {
        let Some((passed, scalar)) = c.unchecked_argument(index) else {
            return Err(c.misuse(format_args!("has no argument left for `{}`", self.conversion(need))));
        };

        let is_too_wide = match (c.as_integer(need.kind), c.as_integer(passed)) {
            (wanted, passed) if wanted == passed => return Ok(scalar.clone()),
            (Kind::Int(wanted), Kind::Int(passed)) if wanted < passed && passed <= 32 => return Ok(scalar.clone()),
            (Kind::Int(wanted), Kind::Int(passed)) => wanted < passed && passed <= c.guest.pointer_width(),
            _ => false,
        };
        let (name, conversion, wanted) = (c.name(), self.conversion(need), KindName(promoted(need.kind)));
        let why = format_args!("`{name}` takes {wanted} for `{conversion}`, but gets {}", KindName(passed));
        // A `long` in place of an `int` fills the same register, and so prints its low half.
        if is_too_wide {
            c.guest.warn(Rule::LibraryContract, why, None)?;
        } else {
            c.guest.undefined(Rule::LibraryContract, why)?;
        }
        Ok(scalar.clone())
    }
}

/// The type that C passes a variadic argument as.
fn promoted(kind: Kind) -> Kind {
    if let Kind::Int(..32) = kind { Kind::Int(32) } else { kind }
}

/// Takes the next argument from a `va_list` that was passed as `list`.
fn next_in_list(c: &mut Call<'_>, list: &mut Pointer, kind: Kind) -> Result<Scalar, Stop> {
    if c.target().list_passing == Some(ListPassing::ByReference) {
        return c.guest.next_variadic(*list, kind);
    }
    // `list` is the function's own copy of the list, and the machine steps only through one that lies in memory.
    let slot = c.private_block(c.word_size())?;
    c.store_pointer(slot, *list)?;
    let argument = c.guest.next_variadic(slot, kind)?;
    *list = c.load_pointer(slot)?;
    c.free_private_block(slot)?;
    Ok(argument)
}

/// Ends the run at a conversion whose meaning on this target is not known.
pub(super) fn require_known(c: &mut Call<'_>, length: Length, letter: u8) -> Result<(), Stop> {
    match (length, letter) {
        (_, b'm') => c.require_target(Targets::Linux),
        (Length::Long, b'c' | b's' | b'[') => c.require_target(Targets::Posix),
        _ => Ok(()),
    }
}

/// Reports a conversion that glibc does not have. The library of another target may have it.
pub(super) fn invalid_conversion(c: &mut Call<'_>, conversion: &[u8]) -> Stop {
    let conversion = conversion.escape_ascii();
    if !c.target().is_among(Targets::Linux) {
        return c.unsupported(format_args!("with the conversion `{conversion}` on this target"));
    }
    c.misuse(format_args!("gets a format with the invalid conversion `{conversion}`"))
}
