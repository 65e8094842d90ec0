//! Reads the record that a handler is given, and the values of its types.
//!
//! These reads are not the program's. So they are not checked, and a `const` function may fail a check like any other.

use std::fmt::{self, Display};

use llvet_machine::{Kind, Pointer};
use llvet_semantics::float::Format;
use llvet_semantics::{Bits, Scalar, Stop};

use crate::call::{Call, Type};

/// The fields of a record that have yet to be read.
pub(super) struct Record(Pointer);

/// A type of the source.
pub(super) struct SourceType {
    /// As the source spells it, in quotes.
    name: String,
    class: Class,
}

#[derive(Clone, Copy)]
enum Class {
    Integer { width: u32, is_signed: bool },
    Float { width: u32 },
    Other,
}

impl Record {
    pub fn at(pointer: Pointer) -> Self {
        Self(pointer)
    }

    /// The fields are ordered so that none needs padding.
    fn next(&mut self, c: &mut Call<'_>, kind: Kind) -> Result<Scalar, Stop> {
        let field = c.guest.peek_scalar(self.0, kind).ok_or_else(|| malformed(c))?;
        self.0 = self.0.offset((field.width() / 8).into());
        Ok(field)
    }

    pub fn number(&mut self, c: &mut Call<'_>, width: u32) -> Result<u64, Stop> {
        Ok(self.next(c, Kind::Int(width))?.bits.low_u64())
    }

    pub fn pointer(&mut self, c: &mut Call<'_>) -> Result<Pointer, Stop> {
        Ok(Pointer::of(&self.next(c, Kind::Pointer)?))
    }

    fn text(&mut self, c: &mut Call<'_>) -> Result<String, Stop> {
        let mut bytes = Vec::new();
        while let byte @ 1.. = self.number(c, 8)? {
            bytes.push(byte as u8);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// `FILE:LINE:COLUMN`.
    pub fn place(&mut self, c: &mut Call<'_>) -> Result<String, Stop> {
        let (file, line, column) = (self.pointer(c)?, self.number(c, 32)?, self.number(c, 32)?);
        let file = if file.is_null() { "<unknown>".to_owned() } else { Self(file).text(c)? };
        Ok(format!("{file}:{line}:{column}"))
    }

    pub fn source_type(&mut self, c: &mut Call<'_>) -> Result<SourceType, Stop> {
        const INTEGER: u64 = 0;
        const FLOAT: u64 = 1;
        const BIT_INT: u64 = 2;
        let mut descriptor = Self(self.pointer(c)?);
        let (kind, info, name) = (descriptor.number(c, 16)?, descriptor.number(c, 16)? as u32, descriptor.text(c)?);
        let class = match kind {
            INTEGER | BIT_INT if info >> 1 < 24 => {
                let width = if kind == BIT_INT { descriptor.number(c, 32)? as u32 } else { u32::MAX };
                Class::Integer { width: width.clamp(1, 1 << (info >> 1)), is_signed: info & 1 != 0 }
            }
            FLOAT => Class::Float { width: info },
            _ => Class::Other,
        };
        Ok(SourceType { name, class })
    }
}

fn malformed(c: &mut Call<'_>) -> Stop {
    c.unsupported(format_args!("with a record that clang did not write"))
}

/// The value of a handler's argument.
pub(super) enum Operand {
    Integer {
        bits: Bits,
        is_signed: bool,
    },
    Float(Format, u128),
    /// Its type does not say how to read it.
    Opaque,
}

impl SourceType {
    pub fn is_signed(&self) -> bool {
        matches!(self.class, Class::Integer { is_signed: true, .. })
    }

    pub fn is_float(&self) -> bool {
        matches!(self.class, Class::Float { .. })
    }

    pub fn width(&self) -> u32 {
        match self.class {
            Class::Integer { width, .. } | Class::Float { width } => width,
            Class::Other => 0,
        }
    }

    /// The argument at `index`, which has this type. One that does not fit in a word is passed by its address.
    pub fn argument(&self, c: &mut Call<'_>, index: usize) -> Result<Operand, Stop> {
        let word = c.size(index)?;
        let bits = |c: &mut Call<'_>, width: u32| match width <= c.guest.pointer_width() {
            true => Some(Bits::new(64, word.into()).resize(width)),
            false => c.guest.peek_scalar(Pointer::from_address(word), Kind::Int(width)).map(|scalar| scalar.bits),
        };
        let operand = match self.class {
            Class::Integer { width, is_signed } => bits(c, width).map(|bits| Operand::Integer { bits, is_signed }),
            Class::Float { width } => self
                .float_format(c, width)
                .and_then(|format| Some(Operand::Float(format, bits(c, format.width())?.low_u128()))),
            Class::Other => None,
        };
        Ok(operand.unwrap_or(Operand::Opaque))
    }

    /// A descriptor gives only a type's size, which the x87's format shares with others.
    fn float_format(&self, c: &Call<'_>, width: u32) -> Option<Format> {
        let has_x87 = c.target().kind_of(Type::LongDouble) == Kind::Float(80);
        match width {
            32 => Some(Format::Single),
            64 => Some(Format::Double),
            _ if has_x87 && self.name.contains("long double") => Some(Format::X87),
            128 => Some(Format::Quad),
            _ => None,
        }
    }
}

impl Display for SourceType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}

impl Operand {
    pub fn is_negative(&self) -> bool {
        matches!(self, Self::Integer { bits, is_signed: true } if bits.is_negative())
    }

    /// An integer without its sign, or `u32::MAX` if it is larger.
    pub fn clamped(&self) -> u32 {
        if let Self::Integer { bits, .. } = self { bits.clamped() } else { 0 }
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer { bits, is_signed } => bits.decimal(*is_signed).fmt(out),
            Self::Float(format, bits) => format.decimal(*bits).fmt(out),
            Self::Opaque => out.write_str("the value"),
        }
    }
}
