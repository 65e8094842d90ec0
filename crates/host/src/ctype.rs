//! `<ctype.h>` and `<wctype.h>`, with the tables that glibc's macros index from -128 to 255.

use llvet_machine::Pointer;
use llvet_semantics::{Scalar, Stop};

use crate::call::{Call, Outcome};
use crate::table::Table;
use crate::wide::Encoding;

/// The classes, in the order of their bits in glibc's table.
#[derive(Clone, Copy)]
enum Class {
    Upper,
    Lower,
    Alpha,
    Digit,
    HexDigit,
    Space,
    Print,
    Graph,
    Blank,
    Control,
    Punctuation,
    Alphanumeric,
}

pub(crate) const FUNCTIONS: Table = &[
    ("isupper iswupper", |c| classify(c, Class::Upper)),
    ("islower iswlower", |c| classify(c, Class::Lower)),
    ("isalpha iswalpha", |c| classify(c, Class::Alpha)),
    ("isdigit iswdigit", |c| classify(c, Class::Digit)),
    ("isxdigit iswxdigit", |c| classify(c, Class::HexDigit)),
    ("isspace iswspace", |c| classify(c, Class::Space)),
    ("isprint iswprint", |c| classify(c, Class::Print)),
    ("isgraph iswgraph", |c| classify(c, Class::Graph)),
    ("isblank iswblank", |c| classify(c, Class::Blank)),
    ("iscntrl iswcntrl", |c| classify(c, Class::Control)),
    ("ispunct iswpunct", |c| classify(c, Class::Punctuation)),
    ("isalnum iswalnum", |c| classify(c, Class::Alphanumeric)),
    ("isascii", |c| {
        let character = c.int(0)?;
        c.give(character & !0x7f == 0)
    }),
    ("toascii", |c| {
        let character = c.int(0)?;
        c.give(character & 0x7f)
    }),
    ("tolower", |c| {
        let character = c.int(0)?;
        c.give(convert(character, u8::to_ascii_lowercase))
    }),
    ("toupper", |c| {
        let character = c.int(0)?;
        c.give(convert(character, u8::to_ascii_uppercase))
    }),
    ("towlower", |c| convert_wide(c, u8::to_ascii_lowercase)),
    ("towupper", |c| convert_wide(c, u8::to_ascii_uppercase)),
    ("wcwidth", |c| {
        let character = ascii_wide(c)?;
        c.give(character.map_or(-1, |byte| if byte.is_ascii_control() { -i32::from(byte != 0) } else { 1 }))
    }),
    ("__ctype_b_loc", |c| give_table(c, 16, |c, character| class_bits(c, character).into())),
    ("__ctype_tolower_loc", |c| give_table(c, 32, |_, character| convert(character, u8::to_ascii_lowercase))),
    ("__ctype_toupper_loc", |c| give_table(c, 32, |_, character| convert(character, u8::to_ascii_uppercase))),
];

/// C's `isspace`, which unlike Rust's takes the vertical tab.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// glibc numbers the bits of an entry as a big-endian machine would store them.
fn in_table_order(c: &Call<'_>, bits: u16) -> u16 {
    if c.guest.is_big_endian() { bits } else { bits.swap_bytes() }
}

fn class_bits(c: &Call<'_>, character: i32) -> u16 {
    let Ok(byte) = u8::try_from(character) else { return 0 };
    let classes = [
        byte.is_ascii_uppercase(),
        byte.is_ascii_lowercase(),
        byte.is_ascii_alphabetic(),
        byte.is_ascii_digit(),
        byte.is_ascii_hexdigit(),
        is_space(byte),
        byte.is_ascii_graphic() || byte == b' ',
        byte.is_ascii_graphic(),
        byte == b' ' || byte == b'\t',
        byte.is_ascii_control(),
        byte.is_ascii_punctuation(),
        byte.is_ascii_alphanumeric(),
    ];
    in_table_order(c, classes.iter().rfold(0, |bits, &is_member| bits << 1 | u16::from(is_member)))
}

fn classify(c: &mut Call<'_>, class: Class) -> Outcome {
    let (character, bit) = (c.int(0)?, in_table_order(c, 1 << class as u16));
    if c.name.starts_with("isw") {
        let is_member = ascii_wide(c)?.is_some_and(|byte| class_bits(c, byte.into()) & bit != 0);
        return c.give(is_member);
    } else if !(-128..=255).contains(&character) {
        return Err(c.misuse(format_args!("takes a character or `EOF`, but gets {character}")).into());
    }
    c.give(u32::from(class_bits(c, character) & bit))
}

/// A negative `char` other than `EOF` maps to its unsigned value.
fn convert(character: i32, map: fn(&u8) -> u8) -> i32 {
    if matches!(character, -128..=-2 | 0..=255) { map(&(character as u8)).into() } else { character }
}

/// The wide argument if it is ASCII. Others have no class or case in the "C" locale, and unknown ones under UTF-8.
fn ascii_wide(c: &mut Call<'_>) -> Result<Option<u8>, Stop> {
    let wide = c.int(0)?;
    if wide > 0x7f && c.system.locale.encoding() == Encoding::Utf8 {
        return Err(c.unsupported(format_args!("of U+{wide:04X}, which is not ASCII")));
    }
    Ok(u8::try_from(wide).ok().filter(u8::is_ascii))
}

fn convert_wide(c: &mut Call<'_>, map: fn(&u8) -> u8) -> Outcome {
    let (wide, ascii) = (c.int(0)?, ascii_wide(c)?);
    c.give(ascii.map_or(wide, |byte| map(&byte).into()))
}

/// Returns the address of a pointer to entry 0 of a table of `width`-bit entries.
fn give_table(c: &mut Call<'_>, width: u32, entry: fn(&Call<'_>, i32) -> i32) -> Outcome {
    let variable = c.variable(c.name, c.word_size(), |c, variable: Pointer| {
        let size = u64::from(width / 8);
        let table = c.guest.define_variable(&format!("the table of `{}`", c.name), 384 * size, size)?;
        for (index, character) in (0..).zip(-128..=255) {
            c.guest.store(table.offset(index * size), &Scalar::int(width, entry(c, character) as u64))?;
        }
        c.guest.make_constant(table);
        c.store_pointer(variable, table.offset(128 * size))
    })?;
    c.give(variable)
}
